// Bins segments by length, rounded up to a power of two: bin 5 has the lengths 17 to 32.
#pragma once

#include <bit>

#include "segkit/core/arena.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

/// `length` is at least 2.
__device__ inline int get_length_bin(int64_t length) {
  return 32 - __clz(min<int64_t>(length, INT32_MAX) - 1);
}

/// The small and the medium bins for one key size. Longer segments are large.
template <class Key>
struct LengthBins {
  /// More would exceed the 64 registers per thread of a 1024-thread block.
  static constexpr int medium_items_per_thread = 128 / sizeof(Key);
  static constexpr int small_items_per_thread = medium_items_per_thread / 2;
  static constexpr int max_small_length = warp_size * small_items_per_thread;
  static constexpr int first_medium_bin = std::bit_width(unsigned{max_small_length});
  static constexpr int max_medium_bin_count = 6;  ///< For blocks of 1 to 32 warps.
};

/// One unordered list of segments per medium bin. Each list has half the capacity of the previous one. Only
/// invalid offsets can overflow a list.
struct MediumSegmentLists {
  int list_count;
  int64_t first_capacity;
  uint32_t* sizes;
  Range* segments;

  MediumSegmentLists(Arena& arena, int list_count, int64_t max_segment_count, uint32_t* sizes)
      : list_count(list_count),
        first_capacity(round_up(max_segment_count, 1 << list_count)),
        sizes(sizes),
        segments(arena.allocate<Range>(2 * first_capacity)) {}

  __host__ __device__ int64_t get_capacity(int list) const { return first_capacity >> list; }
  __device__ Range* get_list(int list) const { return segments + 2 * (first_capacity - get_capacity(list)); }
  __device__ int64_t get_size(int list) const { return min<int64_t>(sizes[list], get_capacity(list)); }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
