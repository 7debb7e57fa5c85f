// Loads a radix pass's tile into registers, in a warp-striped arrangement: each warp holds a contiguous
// range, and a thread's item i is element `i * 32 + lane` of that range. Loads are coalesced, and ranks are
// stable.
#pragma once

#include "segkit/core/vector_access.hpp"
#include "segkit/device/radix/pass.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

/// The `Value` of a pass that sorts only keys.
struct KeysOnly {};
/// The `Value` of a pass that sorts only keys, and stores each item's destination index in `out_values`.
struct WriteDestinations {};

/// Returns the items of tile `tile_index` of the independently sorted `range`.
__device__ inline Range get_tile_range(Range range, int64_t tile_index, int tile_size) {
  const int64_t begin = range.begin + tile_index * tile_size;
  return {begin, min(begin + tile_size, range.end)};
}

/// One thread prefetches `items` of `array` into L2.
__device__ inline void prefetch(AnyIntArray array, Range items) {
  if (items.size() > 0) {
    gpu::prefetch(static_cast<const char*>(array.data) + items.begin * array.element_bytes,
                  items.size() * array.element_bytes);
  }
}

/// The block size and the items per thread are run-time values, at most `MaxBlockThreads` and
/// `ItemsPerThread`, so that one kernel serves all input sizes and shared memory sizes.
template <class KeyType, class ValueType, int MaxBlockThreads, int ItemsPerThread>
class Tile {
 public:
  using Key = KeyType;
  using Value = ValueType;
  static constexpr int max_block_threads = MaxBlockThreads;
  static constexpr int items_per_thread = ItemsPerThread;
  static constexpr bool has_values = !std::is_empty_v<Value>;
  /// A thread's item count is a multiple of this. There is no branch within a batch, so the compiler can
  /// interleave its items.
  static constexpr int batch_size = ItemsPerThread % 8 == 0 ? 8 : 4;
  static_assert(ItemsPerThread % batch_size == 0);

  /// Takes the first `capacity()` of `items`.
  __device__ explicit Tile(Range items)
      : begin_(items.begin),
        count_(min<int64_t>(items.size(), capacity())),
        thread_item_count_(count_ == capacity()
                               ? ItemsPerThread
                               : ceil_div<uint32_t>(count_, blockDim.x * batch_size) * batch_size) {}

  __device__ static int capacity() { return static_cast<int>(blockDim.x) * ItemsPerThread; }
  __device__ int count() const { return count_; }
  __device__ int padding_count() const { return thread_item_count_ * static_cast<int>(blockDim.x) - count_; }
  /// This warp's range within the tile.
  __device__ int warp_begin() const { return gpu::warp() * thread_item_count_ * warp_size; }
  __device__ int warp_end() const { return warp_begin() + thread_item_count_ * warp_size; }

  /// Calls `visitor(i)` for each of this thread's items, padding included.
  template <class Visitor>
  __device__ void for_each_item(Visitor visitor) const {
#pragma unroll
    for (int i = 0; i < ItemsPerThread; ++i) {
      if (i % batch_size == 0 && i >= thread_item_count_) return;
      visitor(i);
    }
  }

  /// Pads a partial tile with keys that sort last.
  __device__ RegisterArray<Key, ItemsPerThread> load_keys(const Pass& pass) const {
    return load_keys(pass, pass.digit.get_padding_key<Key>());
  }

  __device__ RegisterArray<Key, ItemsPerThread> load_keys(const Pass& pass, Key padding) const {
    return pass.visit_keys<Key>([&](const auto* keys) {
      return load(keys, padding, [&](auto key) { return pass.clamp_key<Key>(key); });
    });
  }

  __device__ RegisterArray<Value, ItemsPerThread> load_values(const Pass& pass) const {
    if (pass.values.element_bytes > 0) {
      return pass.values.visit<Value, NarrowestStorage<Value>>(
          [&](const auto* values) { return load(values, Value{}, [](Value value) { return value; }); });
    }
    RegisterArray<Value, ItemsPerThread> indices;
#pragma unroll
    for (int i = 0; i < ItemsPerThread; ++i)
      indices[i] = static_cast<Value>(begin_ + thread_begin()) + i * warp_size;
    return indices;
  }

  /// Stores `get_value(i)` for each of this thread's items, at the item's input index in `array`.
  template <class T, class GetValue>
  __device__ void store(T* array, GetValue get_value) const {
    array += begin_ + thread_begin();
    for_each_item([&](int i) {
      const T value = get_value(i);
      if (i * warp_size < count_ - thread_begin()) array[i * warp_size] = value;
    });
  }

 private:
  __device__ int thread_begin() const { return warp_begin() + gpu::lane(); }

  /// All loads are issued before the first conversion, so that they are in flight together.
  template <class Stored, class T, class Convert>
  __device__ RegisterArray<T, ItemsPerThread> load(const Stored* array, T padding, Convert convert) const {
    RegisterArray<T, ItemsPerThread> thread_items;
    array += begin_ + thread_begin();
    if (count_ == capacity()) {
#pragma unroll
      for (int i = 0; i < ItemsPerThread; ++i) thread_items[i] = convert(array[i * warp_size]);
      return thread_items;
    }
    const int limit = min(count_ - thread_begin(), thread_item_count_ * warp_size);
    Stored loaded[ItemsPerThread] = {};
#pragma unroll
    for (int i = 0; i < ItemsPerThread; ++i) {
      if (i * warp_size < limit) loaded[i] = array[i * warp_size];
    }
#pragma unroll
    for (int i = 0; i < ItemsPerThread; ++i)
      thread_items[i] = i * warp_size < limit ? convert(loaded[i]) : padding;
    return thread_items;
  }

  int64_t begin_;
  int count_;
  int thread_item_count_;
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
