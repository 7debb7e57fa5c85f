// Warp-wide inclusive scan with shuffles (Kogge-Stone, or Hillis and Steele, 1986), like CUB's `WarpScan`.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Combines each lane's `value` with those of the lanes up to `head_distance` below it, in steps of `stride`.
/// The scan is segmented if `head_distance` is the distance to the first lane of the caller's segment.
template <class Monoid, class Value>
__device__ Value warp_scan(const Monoid& combine, Value value, int head_distance = gpu::lane(),
                           int stride = 1) {
#pragma unroll
  for (int step = 1; step < warp_size; step *= 2) {
    const int distance = step * stride;
    if (distance >= warp_size) break;
    const Value left = gpu::shuffle_up(value, distance);
    if (distance <= head_distance) value = combine(left, value);
  }
  return value;
}

/// Returns the distance from this lane down to the nearest lane whose bit is set in `head_flags`, or to lane
/// 0.
__device__ inline int get_head_distance(uint32_t head_flags) {
  const uint32_t at_or_below = head_flags << (warp_size - 1 - gpu::lane());
  return min(__clz(at_or_below), gpu::lane());
}

}  // namespace segkit::inline SEGKIT_BUILD
