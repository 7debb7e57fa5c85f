// Warp-wide reductions. They combine lanes from left to right, so the operator need not be commutative.
#pragma once

#include "segkit/warp/scan.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Returns the reduction of all lanes' `value` to every lane.
template <class Monoid, class Value>
__device__ Value warp_reduce(const Monoid& combine, const Value& value) {
  return gpu::shuffle(warp_scan(combine, value), warp_size - 1);
}

/// Reduces each run of adjacent lanes with an equal `key`. Returns true in the last lane of each run, where
/// `value` becomes the run's aggregate.
template <class Monoid, class Key, class Value>
__device__ bool warp_reduce_by_key(const Monoid& combine, Key key, Value& value) {
  const uint32_t head_flags = gpu::ballot(gpu::shuffle_up(key, 1) != key);
  value = warp_scan(combine, value, get_head_distance(head_flags));
  return gpu::lane() == warp_size - 1 || (head_flags >> gpu::lane() & 2) != 0;
}

}  // namespace segkit::inline SEGKIT_BUILD
