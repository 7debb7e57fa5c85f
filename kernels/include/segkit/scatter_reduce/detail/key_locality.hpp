// Estimates from a sample whether over 75% of the keys differ from their predecessor by less than 4, the
// number of 8-byte accumulators in a sector. Sorted keys do, unless they are sparse in [0, num_keys). A
// warp's global atomics then touch few sectors, which is faster than partitioning the items.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/core/bounded_keys.hpp"
#include "segkit/operators/monoids.hpp"
#include "segkit/scatter_reduce/detail/elements.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

template <class = void>  // A template, so that the header can define it.
__global__ void detect_key_locality_kernel(BoundedKeys keys, int64_t item_count, bool* has_key_locality) {
  constexpr int accumulators_per_sector = 4;
  gpu::trigger_dependent_launch();
  const int64_t item = get_sample_index({0, item_count});
  const uint64_t difference = keys[item] - keys[max(item - 1, 0)];
  const int close_count = block_reduce(SingleColumnLayout<sample_count>(), Plus<int>(),
                                       min(difference, -difference) < accumulators_per_sector ? 1 : 0);
  if (gpu::thread() == 0) *has_key_locality = close_count > sample_count * 3 / 4;
}

template <class = void>
Status launch_key_locality_detection(BoundedKeys keys, int64_t item_count, bool* has_key_locality,
                                     Stream stream) {
  return gpu::launch<detect_key_locality_kernel<>>({1, sample_count}, stream, keys, item_count,
                                                   has_key_locality);
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
