// The inner loop of a rank sort.
#pragma once

#include "segkit/operators/monoids.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Warp-wide: returns the rank of `item` in a stable sort of the items [begin, end), which is the number of
/// items that precede it. `load_key(index)` returns a key, and `less` is a strict weak order on keys.
template <int Unroll, class LoadKey, class Less>
__device__ int warp_stable_rank(int item, int begin, int end, LoadKey load_key, Less less) {
  const auto key = load_key(item);
  int predecessor_count = 0;
#pragma unroll Unroll
  for (int other = begin + gpu::lane(); other < end; other += warp_size) {
    const auto other_key = load_key(other);
    predecessor_count += other < item ? !less(key, other_key) : less(other_key, key);
  }
  return warp_reduce(Plus<int>(), predecessor_count);
}

}  // namespace segkit::inline SEGKIT_BUILD
