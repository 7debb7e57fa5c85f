// A tile is the rows that a block processes at one time, in a blocked arrangement: each thread holds
// `ItemsPerThread` consecutive rows of its column.
#pragma once

#include "segkit/block/thread_layout.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class LayoutType, int ItemsPerThread>
struct TileShape : LayoutType {
  static_assert(1 <= ItemsPerThread && ItemsPerThread <= 32, "a thread's flags must fit in one 32-bit mask");
  using Layout = LayoutType;
  using Layout::Layout;
  static constexpr int items_per_thread = ItemsPerThread;
  static constexpr int capacity = Layout::block_threads * ItemsPerThread;  ///< In elements, over all columns.

  __host__ __device__ int row_count() const { return this->group_count() * ItemsPerThread; }
  /// This thread's first row in the tile.
  __device__ int first_row() const { return this->group_index() * ItemsPerThread; }
  /// Returns the index of this thread's column of `row` in a row-major tile.
  __device__ int get_element_index(int row) const {
    return row * this->group_size() + this->column_in_group();
  }
};

/// Returns the occupancy, in blocks per SM, at `register_count` registers per thread. As the second argument
/// of `__launch_bounds__`, it limits the kernel to about that many registers.
constexpr int get_occupancy_for_registers(int register_count, int block_threads) {
  return min(65536 / register_count, gpu::max_resident_threads) / block_threads;
}

// Tiles in which a thread holds about `VectorsPerThread` 16-byte vectors. Blocked reads from shared memory
// have no bank conflicts if a thread holds an odd number of vectors (one column) or of rows (several
// columns). `2 * sizeof(Item) - 1` is the largest odd vector count with fewer than 32 items per thread, so
// that the flags of a thread fit in one word.

template <class Item, int BlockThreads, int VectorsPerThread>
using SingleColumnTile =
    TileShape<SingleColumnLayout<BlockThreads>,
              max<int>(min<int>(VectorsPerThread, 2 * sizeof(Item) - 1) * 16 / sizeof(Item), 1)>;

template <class Item, int BlockThreads, int VectorsPerThread>
using MultiColumnTile =
    TileShape<MultiColumnLayout<BlockThreads>, min<int>(VectorsPerThread * 16 / sizeof(Item) | 1, 31)>;

}  // namespace segkit::inline SEGKIT_BUILD
