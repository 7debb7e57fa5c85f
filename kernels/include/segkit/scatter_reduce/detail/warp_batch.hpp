// The items that one warp accumulates at a time, striped in registers, and their warp-level aggregation.
#pragma once

#include "segkit/core/vector_access.hpp"
#include "segkit/scatter_reduce/detail/elements.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

/// The keys that one block accumulates.
struct KeyRange {
  uint32_t first;
  uint32_t size;
  uint32_t key_prefix;  ///< The high bits that partitioned keys do not store.

  /// Returns the index of a stored key within the range, or `no_key` if it is outside.
  __device__ uint32_t to_local_key(uint32_t stored_key) const {
    const uint32_t local_key = stored_key + (key_prefix - first);
    return local_key < size ? local_key : no_key;
  }
};

/// All device functions are warp-wide. A thread's item i is element `i * 32 + lane` of the batch.
template <class AtomicOp>
struct WarpBatch {
  using Value = typename AtomicOp::WarpOp::Value;
  /// More would exceed the 64 registers per thread of a 1024-thread block.
  static constexpr int items_per_thread = 48 / sizeof(Value);
  static constexpr int capacity = items_per_thread * warp_size;

  uint32_t keys[items_per_thread];  ///< Local keys, or `no_key` for an item to skip.
  Value values[items_per_thread];

  /// Loads the first `capacity` elements of `range`. All loads are in flight before the first is used.
  template <class Values>
  __device__ WarpBatch(const Elements<Values>& elements, const AtomicOp& op, KeyRange key_range,
                       Range range) {
    const int64_t first = range.begin + gpu::lane();
    RegisterArray<ElementOf<Values>, items_per_thread> items;
    if (range.size() >= capacity && elements.column_count == 1) {
      for_each_item([&](int i) { items[i] = load_element(elements.values, first + i * warp_size); });
      elements.visit_keys([&](const auto* stored_keys) {
        for_each_item([&](int i) { keys[i] = min<uint64_t>((stored_keys + first)[i * warp_size], no_key); });
      });
      validate_and_localize_keys(elements, key_range);
    } else {
      // Lanes past the end load the last element again, so that no load needs its own branch.
      const int count = min<int64_t>(range.size(), capacity);
      const auto get_offset = [&](int i) { return min<uint32_t>(i * warp_size + gpu::lane(), count - 1); };
      const int64_t first_row = range.begin / elements.column_count;
      const uint32_t first_column = range.begin - first_row * elements.column_count;
      for_each_item([&](int i) { items[i] = load_element(elements.values, range.begin + get_offset(i)); });
      elements.visit_keys([&](const auto* stored_keys) {
        for_each_item([&](int i) {
          keys[i] = elements.get_output_index(stored_keys, first_row, first_column + get_offset(i));
        });
      });
      validate_and_localize_keys(elements, key_range);
      for_each_item([&](int i) { keys[i] = i * warp_size + gpu::lane() < count ? keys[i] : no_key; });
    }
    // The `min` gives a skipped item a valid output index, because `transform` may read at that index.
    for_each_item([&](int i) {
      values[i] =
          op.transform(items[i], first + i * warp_size, key_range.first + min(keys[i], key_range.size - 1));
    });
  }

  /// Removes keys whose atomics would serialize. It inspects the lanes' first and last items alternately, and
  /// takes as a candidate the first key that lanes 2i and 2i + 1 have in common. If at least `min_lane_count`
  /// lanes have that key, it reduces all of the batch's items with the key, and one lane calls `consume(key,
  /// aggregate)`. It stops at the first candidate with fewer than `min_lane_count` lanes.
  template <class Consume>
  __device__ void aggregate_frequent_keys(int min_lane_count, Consume consume) {
    const typename AtomicOp::WarpOp combine;
#pragma unroll 1
    for (bool inspects_first = true;; inspects_first = !inspects_first) {
      const uint32_t inspected = inspects_first ? keys[0] : keys[items_per_thread - 1];
      const uint32_t equal_pair_mask =
          gpu::ballot(gpu::shuffle(inspected, gpu::lane() ^ 1) == inspected && inspected != no_key);
      if (equal_pair_mask == 0) return;
      const uint32_t key = gpu::shuffle(inspected, __ffs(equal_pair_mask) - 1);
      if (__popc(gpu::ballot(inspected == key)) < min_lane_count) return;
      Value aggregate = 0;
      for_each_item([&](int i) {
        if (keys[i] != key) return;
        aggregate = combine(aggregate, values[i]);
        keys[i] = no_key;
      });
      aggregate = warp_scan(combine, aggregate);
      if (gpu::lane() == warp_size - 1) consume(key, aggregate);
    }
  }

  /// For sorted keys: if most lanes' middle item has the key of the previous lane's, reduces every run of
  /// equal keys in adjacent lanes into its last lane.
  __device__ void aggregate_adjacent_keys() {
    const bool equals_previous =
        gpu::shuffle_up(keys[items_per_thread / 2], 1) == keys[items_per_thread / 2] &&
        keys[items_per_thread / 2] != no_key;
    if (__popc(gpu::ballot(equals_previous)) <= warp_size / 2) return;
    for_each_item([&](int i) {
      if (!warp_reduce_by_key(typename AtomicOp::WarpOp(), keys[i], values[i])) keys[i] = no_key;
    });
  }

  /// Calls `visitor(key, value)` for each item in `mask`, where bit 0 is the last item. The mask is usually
  /// empty, so the loop is not unrolled.
  template <class Visitor>
  __device__ void for_each_in_mask(uint32_t mask, Visitor visitor) const {
#pragma unroll 1
    for (; mask != 0; mask &= mask - 1) {
      uint32_t key = 0;
      Value value = 0;
      // Selects the item of the lowest set bit. A dynamic index would move the arrays to local memory.
      for_each_item([&](int i) {
        key = (mask >> (items_per_thread - 1 - i) & 1) != 0 ? keys[i] : key;
        value = (mask >> (items_per_thread - 1 - i) & 1) != 0 ? values[i] : value;
      });
      visitor(key, value);
    }
  }

  template <class Visitor>
  __device__ static void for_each_item(Visitor visitor) {
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) visitor(i);
  }

 private:
  __device__ void validate_and_localize_keys(const auto& elements, KeyRange key_range) {
    uint32_t max_key = 0;
    for_each_item([&](int i) { max_key = max(max_key, keys[i]); });
    elements.check_output_index(max_key + key_range.key_prefix);
    for_each_item([&](int i) { keys[i] = key_range.to_local_key(keys[i]); });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
