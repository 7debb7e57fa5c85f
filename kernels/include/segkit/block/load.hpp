// Loads a tile from global memory into a blocked arrangement in registers, like CUB's `BlockLoad` with
// `BLOCK_LOAD_TRANSPOSE`.
//
// Coalesced loads need consecutive lanes to read consecutive addresses, while a scan is cheapest if each
// thread holds consecutive rows. The tile passes through shared memory to convert one arrangement into the
// other.
#pragma once

#include "segkit/block/tile_shape.hpp"
#include "segkit/core/input.hpp"
#include "segkit/warp/copy.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// `storage` is shared memory for one tile plus one cache line.
template <class Tile, class Item, class Values>
class BlockLoad {
  static constexpr bool can_copy_async = std::is_pointer_v<Values> && is_vectorizable<Item>;
  static constexpr bool is_single_column = Tile::max_group_size == 1;
  static constexpr int items_per_vector = ceil_div<int>(vector_bytes, sizeof(Item));
  static constexpr int items_per_line = ceil_div<int>(cache_line_bytes, sizeof(Item));
  static constexpr int no_async_copy = -1;  // A value of `storage_offset_`.

 public:
  /// The maximum number of padding rows before the first item; there is always at least one. They align row 0
  /// of a single-column tile with a cache line of the source. The last padding row takes the tail flag that
  /// separates the items from the padding.
  static constexpr int max_alignment_padding = can_copy_async && is_single_column ? items_per_line : 1;

  /// Called by one warp. Issues the copy of `rows` to `storage`, and leaves the padding rows uninitialized.
  /// The caller passes the object to the other warps through shared memory.
  __device__ BlockLoad(const Tile& tile, void* storage, const Values& values, Range rows,
                       const gpu::AsyncCopy& async_copy)
      : begin_(get_alignment_padding(values, rows.begin)),
        end_(begin_ + rows.size()),
        tile_base_(rows.begin - begin_) {
    if constexpr (can_copy_async) {
      const Item* source = values + rows.begin * tile.column_count() + tile.first_column();
      Item* destination = static_cast<Item*>(storage) + begin_ * tile.group_size();
      if (tile.column_tile_count() == 1) {  // The rows are contiguous.
        if (!is_single_column) {
          storage_offset_ =
              (get_misalignment(source, cache_line_bytes) / sizeof(Item) - begin_ * tile.group_size()) %
              items_per_line;
        }
        copy_async(destination + storage_offset_, source, (end_ - begin_) * tile.group_size(), async_copy);
      } else if (get_misalignment(source) == 0 && tile.column_count() % items_per_vector == 0) {
        copy_column_tile(tile, destination, source, async_copy);
      } else {
        storage_offset_ = no_async_copy;
      }
    }
  }

  /// The input row that corresponds to row 0 of the tile.
  __device__ int64_t tile_base() const { return tile_base_; }
  /// Rows [begin, end) of the tile hold items. The others are padding.
  __device__ int begin() const { return begin_; }
  __device__ int end() const { return end_; }

  /// Block-wide: returns this thread's rows. It must follow `async_copy.wait()` and a `__syncthreads()`.
  __device__ RegisterArray<Item, Tile::items_per_thread> load_blocked(const Tile& tile, void* storage,
                                                                      const Values& values) const {
    auto* shared_items = static_cast<Item*>(storage);
    if (!can_copy_async || (!is_single_column && storage_offset_ == no_async_copy)) {
      load_striped(tile, shared_items, values);
    } else if (!is_single_column) {
      shared_items += storage_offset_;
    }
    if constexpr (is_single_column) {
      return VectorAccess<Tile::items_per_thread, Item>::load(shared_items + tile.first_row());
    } else {
      const Item* first = shared_items + (tile.is_active() ? tile.get_element_index(tile.first_row()) : 0);
      RegisterArray<Item, Tile::items_per_thread> thread_items;
#pragma unroll
      for (int i = 0; i < Tile::items_per_thread; ++i) thread_items[i] = first[i * tile.group_size()];
      return thread_items;
    }
  }

 private:
  __device__ static int get_alignment_padding(const Values& values, int64_t row) {
    if constexpr (max_alignment_padding > 1) {
      return (get_misalignment(values + row, cache_line_bytes) / sizeof(Item) - 1) % max_alignment_padding +
             1;
    } else {
      return 1;
    }
  }

  /// Copies 32 columns of a wider array, in 16-byte vectors.
  __device__ void copy_column_tile(const Tile& tile, Item* destination, const Item* source,
                                   const gpu::AsyncCopy& async_copy) const {
    constexpr int lanes_per_row = warp_size / items_per_vector;
    const int column = gpu::lane() % lanes_per_row * items_per_vector;
    if (tile.first_column() + column >= tile.column_count()) return;
    const int row = gpu::lane() / lanes_per_row;
    async_copy.copy_strided(destination + row * warp_size + column,
                            source + row * tile.column_count() + column,
                            items_per_vector * tile.column_count() * sizeof(Item),
                            ceil_div(end_ - begin_ - row, items_per_vector));
  }

  /// The fallback for functors and unaligned rows: coalesced element loads through registers.
  __device__ void load_striped(const Tile& tile, Item* shared_items, const Values& values) const {
    const auto for_each_row = [&](auto visitor) {
#pragma unroll
      for (int i = 0; i < Tile::items_per_thread; ++i) {
        const int row = begin_ + tile.group_index() + i * tile.group_count();
        if (tile.is_active() && row < end_) visitor(i, row);
      }
    };
    RegisterArray<Item, Tile::items_per_thread>
        loaded;  // Two loops, so that all loads are in flight at once.
    for_each_row([&](int i, int row) {
      loaded[i] = load_element(values, (tile_base_ + row) * tile.column_count() + tile.column());
    });
    for_each_row([&](int i, int row) { shared_items[tile.get_element_index(row)] = loaded[i]; });
    __syncthreads();  // The blocked read takes rows that other threads stored.
  }

  int begin_;
  int end_;
  int64_t tile_base_;
  /// The element offset that makes `storage` and the source congruent modulo 128 bytes.
  int storage_offset_ = 0;
};

}  // namespace segkit::inline SEGKIT_BUILD
