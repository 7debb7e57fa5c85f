// Block-wide striped loops for coalesced stores. Each warp's 32 consecutive indices start at a multiple of 32
// in the destination array, so for elements of 4 bytes or more its stores cover whole cache lines wherever
// the range begins.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Returns this thread's first index relative to `destination_begin`. It is negative in the lanes that fall
/// before the range.
__device__ inline int get_aligned_start(int64_t destination_begin) {
  return gpu::thread() - static_cast<unsigned>(destination_begin) % warp_size;
}

/// Calls `store(index)` for each index in [0, count), in the thread that should store element
/// `destination_begin + index`.
template <int BlockThreads, class Store>
__device__ void for_each_coalesced(int64_t destination_begin, int count, Store store) {
  const int start = get_aligned_start(destination_begin);
#pragma unroll 4
  for (int index = start < 0 ? start + BlockThreads : start; index < count; index += BlockThreads)
    store(index);
}

}  // namespace segkit::inline SEGKIT_BUILD
