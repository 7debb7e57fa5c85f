// Loads fixed-size tiles of keys and values into shared memory. A tile includes one halo item, the first item
// of the next tile, to compute the tail flag of its own last item.
#pragma once

#include "segkit/block/tile_shape.hpp"
#include "segkit/core/input.hpp"
#include "segkit/warp/copy.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// The items of tile `tile_index`.
template <class Tile>
struct TileRange {
  int64_t begin;
  int count;
  bool is_last;

  __device__ TileRange(int64_t item_count, int64_t tile_index)
      : begin(tile_index * Tile::capacity),
        count(min(item_count - begin, Tile::capacity)),
        is_last(item_count - begin <= Tile::capacity) {}

  __device__ int get_count_with_halo() const { return count + (is_last ? 0 : 1); }
};

/// Extra shared-memory elements per array: one halo item, plus padding so that the destination has the same
/// misalignment modulo 16 as the source.
template <class T>
inline constexpr int tile_padding = ceil_div<int>(vector_bytes, sizeof(T));

/// One array's tile in shared memory. `Input` is a pointer to `T` or a functor.
template <class Tile, class T, class Input>
class SharedTile {
  static constexpr int items_per_thread = Tile::items_per_thread;

 public:
  __device__ SharedTile(void* storage, const Input& input, int64_t begin, int count)
      : items_(static_cast<T*>(storage)), input_(input), begin_(begin), count_(count) {}

  /// Called by one warp.
  __device__ void issue_async_load(const gpu::AsyncCopy& async_copy) const {
    if constexpr (can_copy_async)
      copy_async(items_ + get_misaligned_count(), input_ + begin_, count_, async_copy);
  }

  /// Block-wide: loads the tile with coalesced element loads if it cannot be copied asynchronously.
  __device__ void load_fallback() const {
    if constexpr (!can_copy_async) {
#pragma unroll 8
      for (int item = gpu::thread(); item < count_; item += Tile::block_threads)
        items_[item] = load_element(input_, begin_ + item);
    }
  }

  /// Block-wide: shifts a misaligned tile to the start of the storage, for aligned vector reads. It shifts
  /// the padding of a partial tile too: a conditionally loaded register would stay live across tiles and
  /// cause spills.
  __device__ void realign() const {
    if (get_misaligned_count() == 0) return;
    T* const striped = items_ + gpu::thread();
    RegisterArray<T, items_per_thread> thread_items;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i)
      thread_items[i] = (striped + get_misaligned_count())[i * Tile::block_threads];
    const T halo = items_[get_misaligned_count() + Tile::capacity];
    __syncthreads();  // No item is overwritten before it is read.
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) striped[i * Tile::block_threads] = thread_items[i];
    if (gpu::thread() == 0) items_[Tile::capacity] = halo;
    __syncthreads();  // The blocked read takes items that other threads stored.
  }

  __device__ const T& operator[](int item) const { return items_[item]; }

  __device__ RegisterArray<T, items_per_thread> load_blocked() const {
    return VectorAccess<items_per_thread, T>::load(items_ + Tile().first_row());
  }

  /// Returns this thread's items, followed by the next thread's first item.
  __device__ RegisterArray<T, items_per_thread + 1> load_blocked_with_successor() const {
    const auto thread_items = load_blocked();
    RegisterArray<T, items_per_thread + 1> items;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) items[i] = thread_items[i];
    items[items_per_thread] = items_[Tile().first_row() + items_per_thread];
    return items;
  }

 private:
  static constexpr bool can_copy_async = std::is_pointer_v<Input> && is_vectorizable<T>;

  /// The input's misalignment modulo 16 bytes, in items. It is the same for every tile.
  __device__ int get_misaligned_count() const {
    static_assert(Tile::capacity % vector_bytes == 0);
    if constexpr (can_copy_async) {
      return get_misalignment(input_) / sizeof(T);
    } else {
      return 0;
    }
  }

  T* items_;
  const Input& input_;
  int64_t begin_;
  int count_;
};

/// Block-wide: loads two `SharedTile`s, with both copies in flight at once. It ends with a `__syncthreads()`.
__device__ void load_keys_and_values(const auto& keys, const auto& values, bool evict_first) {
  if (gpu::warp() == 0) {
    const gpu::AsyncCopy async_copy(evict_first);
    keys.issue_async_load(async_copy);
    values.issue_async_load(async_copy);
    async_copy.wait();
  }
  keys.load_fallback();
  values.load_fallback();
  __syncthreads();  // Both tiles are in shared memory before any thread reads them.
  keys.realign();
  values.realign();
}

/// Prefetches tile `tile_index` of `input` into L2.
template <class Tile, class Input>
__device__ void prefetch_tile(const Input& input, int64_t item_count, int64_t tile_index) {
  if constexpr (std::is_pointer_v<Input>) {
    const TileRange<Tile> range(item_count, tile_index);
    gpu::prefetch(input + range.begin, range.count * sizeof(*input));
  }
}

}  // namespace segkit::inline SEGKIT_BUILD
