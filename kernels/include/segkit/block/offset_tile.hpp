// A tile whose segments are given by offsets: its rows in shared memory, and the tail flags that the offsets
// define. A block calls `issue_load`, `flag_segments` and `process_items`, with a `__syncthreads()` after the
// first.
#pragma once

#include "segkit/block/flags.hpp"
#include "segkit/block/load.hpp"
#include "segkit/block/segmented_reduce.hpp"
#include "segkit/core/offsets.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// `P` is a problem with `values`, `items`, `offsets` and a `Reducer`.
template <class Tile, class P>
class OffsetTile {
  using Item = typename P::Item;
  using SegmentedReduce = BlockSegmentedReduce<Tile, typename P::Reducer>;
  using Load = BlockLoad<Tile, Item, typename P::Values>;
  using Element = StorageType<typename P::Reducer>;

 public:
  static int get_max_rows(const Tile& tile) { return tile.row_count() - Load::max_alignment_padding; }

  /// Returns how many rows take as much shared memory as one offset.
  static int get_rows_per_offset(const Tile& tile, const P& problem) {
    return ceil_div<int>(problem.offsets.element_bytes(), tile.group_size() * sizeof(Element));
  }

  __device__ OffsetTile(const Tile& tile, const P& problem)
      : tile_(tile), problem_(problem), tail_flags_(tile) {
    // Covers the unused rows of the last thread, the final offset (there are `segment_count + 1`), and
    // alignment.
    constexpr int padding =
        Tile::items_per_thread + ceil_div<int>(2 * cache_line_bytes + 3 * vector_bytes, sizeof(Element));
    SEGKIT_SHARED(Element, storage, SegmentedReduce::capacity + padding);
    SEGKIT_SHARED(Load, load, 1);
    storage_ = reinterpret_cast<char*>(storage);
    load_ = load;
  }

  __device__ const Tile& tile() const { return tile_; }
  __device__ const P& problem() const { return problem_; }

  template <class T = char>
  __device__ T* get_storage(int byte_offset = 0) const {
    return reinterpret_cast<T*>(storage_ + byte_offset);
  }

  /// Called by one warp, which then calls `async_copy.wait()`. Returns the first byte offset in the storage
  /// after `rows` and their partial results.
  __device__ int issue_load(Range rows, const gpu::AsyncCopy& async_copy) {
    const Load load(tile_, storage_, problem_.values, rows, async_copy);
    if (gpu::lane() == 0) *load_ = load;
    const unsigned item_bytes =
        load.end() * tile_.group_size() * sizeof(Item) + (Tile::max_group_size > 1 ? cache_line_bytes : 0);
    return round_up(max(item_bytes, SegmentedReduce::get_used_bytes(tile_, load.end())), vector_bytes);
  }

  /// Rows [begin, end) of the tile hold the input rows from `tile_base + begin`.
  __device__ int64_t tile_base() const { return load_->tile_base(); }
  __device__ int begin() const { return load_->begin(); }
  __device__ int end() const { return load_->end(); }

  /// Converts an offset to a row of the tile, clamped to [begin, end].
  __device__ int to_tile_row(int64_t offset) const {
    const int64_t row = offset - static_cast<uint64_t>(tile_base());
    return clamp(row, begin(), end());
  }

  /// Sets the tail flags of `segment_count` segments, whose `offsets` are in shared or global memory. It also
  /// flags the row before the first segment and the last row, which isolates the padding. Returns false if
  /// this thread read an invalid offset.
  template <class Index, class Count>
  __device__ bool flag_segments(const Index* offsets, Count segment_count) {
    using Unsigned = std::make_unsigned_t<Index>;
    const int first_row = begin();
    const Unsigned row_count = end() - first_row;
    const Unsigned first_item = tile_base() + first_row;
    int is_invalid = static_cast<uint64_t>(offsets[0]) > static_cast<uint64_t>(problem_.items);
#pragma unroll 1
    for (Count i = gpu::thread(); i < segment_count; i += Tile::block_threads) {
      const Unsigned segment_end = offsets[i + 1] - first_item;
      is_invalid |= int{segment_end > row_count} | int{offsets[i + 1] < offsets[i]};
      tail_flags_.set_flag(min(segment_end, row_count) + first_row - 1);
    }
    if (gpu::thread() == Tile::block_threads - 1) {
      tail_flags_.set_flag(to_tile_row(offsets[0]) - 1);
      tail_flags_.set_flag(end() - 1);
    }
    return is_invalid == 0;
  }

  /// If `offsets_valid` is true in every thread, calls `process(items, tail_flags)` with this thread's rows
  /// and returns true. `process` may overwrite the storage.
  template <class Process>
  __device__ bool process_items(bool offsets_valid, Process process) {
    const auto load_items = [&] { return load_->load_blocked(tile_, storage_, problem_.values); };
    RegisterArray<Item, Tile::items_per_thread> items;
    // If other threads' partials overwrite these items, load them before the barrier. Otherwise load them
    // after it, which shortens their live range.
    if constexpr (!SegmentedReduce::is_in_place) items = load_items();
    if (__syncthreads_or(!offsets_valid)) return false;  // All tail flags are set before any is read.
    if constexpr (SegmentedReduce::is_in_place) items = load_items();
    process(items, tail_flags_.load_thread_flags());
    return true;
  }

 private:
  Tile tile_;
  const P& problem_;
  TailFlags<Tile> tail_flags_;
  char* storage_;
  Load* load_;
};

}  // namespace segkit::inline SEGKIT_BUILD
