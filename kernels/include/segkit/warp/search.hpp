// Searches for the first index in a range at which a predicate is false, like `std::partition_point`. If the
// predicate is not monotonic, as with invalid offsets, they still terminate and stay within the range.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// A binary search by one thread.
template <class Predicate>
__device__ int64_t partition_point(Range range, Predicate predicate) {
  while (range.size() > 0) {
    const int64_t middle = range.begin + range.size() / 2;
    if (predicate(middle)) {
      range.begin = middle + 1;
    } else {
      range.end = middle;
    }
  }
  return range.begin;
}

/// A 32-ary search by a warp. An iteration has one memory latency, as in a binary search, but resolves five
/// bits of the result.
template <class Predicate>
__device__ int64_t warp_partition_point(Range range, Predicate predicate) {
  while (range.size() > 0) {
    const int64_t step = range.size() / warp_size + 1;
    const int64_t probe = range.begin + (gpu::lane() + 1) * step - 1;  // Lane 31 probes past `range.end`.
    const int true_count = __ffs(gpu::ballot(probe >= range.end || !predicate(probe))) - 1;
    range.begin += true_count * step;
    range.end = min(range.end, range.begin + step - 1);
  }
  return range.begin;
}

}  // namespace segkit::inline SEGKIT_BUILD
