// Block-wide segmented reduction of a tile, like moderngpu's `cta_segreduce_t`. Each thread scans its own
// rows in registers, at about two instructions per row. Only one carry-out per thread goes through the block
// scan.
#pragma once

#include <numeric>

#include "segkit/block/scan.hpp"
#include "segkit/block/tile_shape.hpp"
#include "segkit/core/vector_access.hpp"
#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Sequential inclusive segmented scan of `get_value(0)` to `get_value(Count - 1)`. Calls `consume(i,
/// result)` for each, and returns the thread's aggregate. Bit i of `tail_flags` ends a segment at value i.
template <int Count, class Monoid, class GetValue, class Consume>
__device__ auto thread_scan(const Monoid& combine, uint32_t tail_flags, GetValue get_value, Consume consume) {
  typename Monoid::Value inclusive = get_value(0);
  consume(0, inclusive);
#pragma unroll
  for (int i = 1; i < Count; ++i) {
    const typename Monoid::Value value = get_value(i);
    inclusive = (tail_flags >> (i - 1) & 1) != 0 ? value : combine(inclusive, value);
    consume(i, inclusive);
  }
  return FlaggedValue<typename Monoid::Value>{
      (tail_flags >> (Count - 1)) != 0 ? combine.identity() : inclusive, tail_flags != 0};
}

/// The element type of a tile's shared memory, which first holds the items and then the partial results.
template <class Reducer>
using StorageType = std::conditional_t<(sizeof(typename Reducer::Item) > sizeof(typename Reducer::Partial)),
                                       typename Reducer::Item, typename Reducer::Partial>;

/// How many of a thread's consecutive rows one vector store can write.
template <class Tile, class T>
inline constexpr int rows_per_store =
    std::gcd(Tile::items_per_thread, ceil_div<int>(vector_bytes, sizeof(T)));

/// Padding after each thread's rows. Without it, an even number of vectors per thread causes bank conflicts.
template <class Tile, class T>
inline constexpr int bank_padding_rows = Tile::items_per_thread * sizeof(T) % 32 == 0 ? 16 / sizeof(T) : 0;

/// Leaves each segment's partial result in shared memory, at the segment's last row.
template <class Tile, class Reducer>
class BlockSegmentedReduce {
  using Item = typename Reducer::Item;
  using Partial = typename Reducer::Partial;
  static_assert(Tile::items_per_thread + 5 + Tile::block_threads / warp_size <= max_partial_depth,
                "the thread, warp and block scans together exceed the depth that the accuracy bound allows");
  static_assert(Tile::capacity <= max_partial_index + 1);
  /// For narrow single-column partials, a thread with any tail flag stores all its rows in a few vector
  /// stores. Otherwise it stores only the flagged rows.
  static constexpr bool uses_vector_stores =
      Tile::max_group_size == 1 && sizeof(Partial) <= max(sizeof(Item), 4);
  static constexpr int store_width =
      uses_vector_stores ? std::gcd(rows_per_store<Tile, Partial>, bank_padding_rows<Tile, Partial>) : 1;
  static constexpr int padding_rows = uses_vector_stores ? bank_padding_rows<Tile, Partial> : 0;

 public:
  /// Whether each thread's partials overwrite only its own items.
  static constexpr bool is_in_place =
      uses_vector_stores && padding_rows == 0 && sizeof(Partial) == sizeof(Item);
  static constexpr int capacity = Tile::capacity + Tile::block_threads * padding_rows;

  /// Returns how many bytes of `storage` `reduce` may write if no row from `end` on is flagged.
  __device__ static unsigned get_used_bytes(const Tile& tile, int end) {
    return get_padded_row(Tile::max_group_size == 1 ? end + Tile::items_per_thread - 1 : end) *
           tile.group_size() * sizeof(Partial);
  }

  /// `storage` is 16-byte aligned shared memory for `capacity` partials.
  __device__ BlockSegmentedReduce(const Tile& tile, const Reducer& reducer, void* storage)
      : tile_(tile), reducer_(reducer), partials_(static_cast<Partial*>(storage)) {}

  /// Rows [begin, end) hold items, and row `begin - 1` must be flagged. It ends with a `__syncthreads()`, and
  /// returns the block scan of the threads' carry-outs.
  __device__ auto reduce(const RegisterArray<Item, Tile::items_per_thread>& items, uint32_t tail_flags,
                         int begin, int end) {
    const auto transform = [&](int i) {
      const int row = tile_.first_row() + i;
      const bool is_valid = Reducer::is_safe_on_padding || (tile_.is_active() && begin <= row && row < end);
      return is_valid ? reducer_.transform(items[i], row) : reducer_.partial().identity();
    };
    RegisterArray<Partial, store_width> store_buffer;
    const FlaggedValue<Partial> thread_aggregate = thread_scan<Tile::items_per_thread>(
        reducer_.partial(), tail_flags, transform, [&](int i, const Partial& inclusive) {
          store_buffer[i % store_width] = inclusive;
          const bool should_store =
              uses_vector_stores ? (i + 1) % store_width == 0 && tail_flags != 0 : (tail_flags >> i & 1) != 0;
          if (should_store)
            VectorAccess<store_width, Partial>::store(&get_thread_partial(i + 1 - store_width),
                                                      &store_buffer[0]);
        });

    const BlockScan scan(tile_, reducer_.partial(), thread_aggregate);
    if (thread_aggregate.has_boundary) {  // Only a thread's first segment can start in an earlier thread.
      Partial& leading = get_thread_partial(__ffs(tail_flags) - 1);
      leading = reducer_.partial()(scan.get_exclusive_prefix().value, leading);
    }
    __syncthreads();  // `get_partial` reads partials that other threads wrote.
    return scan;
  }

  /// Returns the partial result, in this thread's column, of the segment that ends at `row`.
  __device__ const Partial& get_partial(int row) const {
    return partials_[tile_.get_element_index(get_padded_row(row))];
  }

 private:
  __device__ static int get_padded_row(unsigned row) {
    return row + row / Tile::items_per_thread * padding_rows;
  }
  __device__ Partial& get_thread_partial(int i) {
    return partials_[tile_.get_element_index(tile_.group_index() * (Tile::items_per_thread + padding_rows) +
                                             i)];
  }

  Tile tile_;
  const Reducer& reducer_;
  Partial* partials_;
};

}  // namespace segkit::inline SEGKIT_BUILD
