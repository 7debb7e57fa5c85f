// Block-wide segmented scan of a single-column tile. Unlike block/segmented_reduce.hpp, it leaves a result
// for every row in shared memory.
#pragma once

#include "segkit/block/segmented_reduce.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Tile, class Reducer>
class BlockSegmentedScan {
  using Item = typename Reducer::Item;
  using Partial = typename Reducer::Partial;
  static_assert(std::is_same_v<Partial, typename Reducer::Result>,
                "a scan requires a reducer whose Partial is its Result, such as Sum, Min, Max or Fold");
  static constexpr int store_width = rows_per_store<Tile, Partial>;

 public:
  /// `storage` is 16-byte aligned shared memory for the rows of every thread that holds an item.
  __device__ BlockSegmentedScan(const Reducer& reducer, void* storage)
      : reducer_(reducer), results_(static_cast<Partial*>(storage)) {
    SEGKIT_SHARED(int, leading_end, 1);
    leading_end_ = leading_end;
  }

  /// Scans rows [begin, end) with no carry-in, and returns the tile's aggregate. It contains one
  /// `__syncthreads()`, and the block needs another before it reads `results` or `leading_segment_end`.
  __device__ FlaggedValue<Partial> scan(RegisterArray<Item, Tile::items_per_thread> items,
                                        uint32_t tail_flags, int begin, int end, bool exclusive) {
    const Tile tile;
    const auto& combine = reducer_.partial();
    const auto is_item = [&](int i) { return begin - tile.first_row() <= i && i < end - tile.first_row(); };
    const auto transform = [&](int i) {
      return Reducer::is_safe_on_padding || is_item(i) ? reducer_.transform(items[i], 0) : combine.identity();
    };
    // Upsweep: reduce this thread's rows, and scan the threads' aggregates. Padding after `end` must not
    // reach the tile's aggregate.
    const auto transform_until_end = [&](int i) {
      return i < end - tile.first_row() ? transform(i) : combine.identity();
    };
    const BlockScan block_scan(tile, combine,
                               thread_scan<Tile::items_per_thread>(combine, tail_flags, transform_until_end,
                                                                   [](int, const Partial&) {}));

    // Downsweep: scan the rows again, seeded with the thread's exclusive prefix. That is cheaper than keeping
    // the upsweep's results in registers and fixing them up.
    if (tile.first_row() < end) {
      // If no other thread overwrites the items, reloading them frees their registers during the block scan.
      if constexpr (BlockSegmentedReduce<Tile, Reducer>::is_in_place) {
        items = VectorAccess<Tile::items_per_thread, Item>::load(reinterpret_cast<const Item*>(results_) +
                                                                 tile.first_row());
      }
      const FlaggedValue<Partial> prefix = block_scan.get_exclusive_prefix();
      if (tail_flags != 0 && !prefix.has_boundary) *leading_end_ = tile.first_row() + __ffs(tail_flags);
      const auto transform_with_prefix = [&](int i) {
        return i == 0 ? combine(prefix.value, transform(0)) : transform(i);
      };
      Partial exclusive_result = prefix.value;
      RegisterArray<Partial, store_width> store_buffer;
      thread_scan<Tile::items_per_thread>(
          combine, tail_flags, transform_with_prefix, [&](int i, const Partial& inclusive_result) {
            store_buffer[i % store_width] = exclusive ? exclusive_result : inclusive_result;
            exclusive_result = (tail_flags >> i & 1) != 0 ? combine.identity() : inclusive_result;
            if ((i + 1) % store_width == 0) {
              VectorAccess<store_width, Partial>::store(results_ + tile.first_row() + i + 1 - store_width,
                                                        &store_buffer[0]);
            }
          });
    }
    return block_scan.get_block_aggregate();
  }

  /// The row after the tile's first tail flag. A flag on a padding row counts too. It is undefined if the
  /// tile has no flag.
  __device__ int leading_segment_end() const { return *leading_end_; }

  __device__ const Partial* results() const { return results_; }

 private:
  const Reducer& reducer_;
  Partial* results_;
  int* leading_end_;
};

}  // namespace segkit::inline SEGKIT_BUILD
