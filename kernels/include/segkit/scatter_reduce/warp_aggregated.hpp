// Warp-aggregated atomics: the lanes of a warp that have the same key reduce their items, and one of them
// issues the global atomic.
//
// On a single key that leaves 1/32 of the atomics, but those still serialize. On more than a few dozen keys,
// lanes rarely have the same key and the match is pure overhead. With no table to set up, it is fastest on
// small inputs.
//
// See Westphal, "Voting and Shuffling to Optimize Atomic Operations", 2015.
#pragma once

#include "segkit/scatter_reduce/detail/accumulators.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

template <class Values, class AtomicOp>
__global__ void warp_aggregated_kernel(Elements<Values> elements, AtomicOp op,
                                       typename AtomicOp::Accumulator* accumulators) {
  const typename AtomicOp::Monoid combine;
  const int64_t item = gpu::grid_thread();
  const uint32_t key = item < elements.count ? elements.get_output_index(item) : no_key;
  const bool is_valid = item < elements.count && elements.check_output_index(key);
  typename AtomicOp::Accumulator aggregate =
      is_valid ? op.transform(load_element(elements.values, item), item, key) : 0;

  // Pointer jumping over the list of lanes with this key: each lane adds the aggregate of its successor, and
  // then links to that lane's successor. For lanes 0, 3, 4 and 9, step 1 computes 0 += 3, 3 += 4 and 4 += 9,
  // and step 2 computes 0 += 4 and 3 += 9.
  const uint32_t peers = gpu::match_any<32>(key);
  int successor = __ffs(peers & ~1U << gpu::lane()) - 1;
  while (gpu::ballot(successor >= 0) != 0) {
    const auto successor_aggregate = gpu::shuffle(aggregate, successor);
    const int next_successor = gpu::shuffle(successor, successor);
    if (successor < 0) continue;
    aggregate = combine(aggregate, successor_aggregate);
    successor = next_successor;
  }
  if (is_valid && gpu::lane() == __ffs(peers) - 1) atomic_combine(combine, &accumulators[key], aggregate);
}

struct WarpAggregated : AtomicVariant<WarpAggregated> {
  static constexpr Info info{.name = "warp_aggregated",
                             .idea = "One global atomic per distinct key in a warp",
                             .reading_order = 20,
                             .reproducible = false,
                             .keeps_order = false};
  static constexpr int block_threads = 256;

  static constexpr bool supports(const Shape& shape) { return supports_atomics(shape); }

  template <class Values, class AtomicOp>
  static Status launch_accumulate(const Elements<Values>& elements, AtomicOp op,
                                  typename AtomicOp::Accumulator* accumulators, Stream stream) {
    const LaunchConfig config{ceil_div(elements.count, block_threads), block_threads};
    return gpu::launch<warp_aggregated_kernel<Values, AtomicOp>>(config, stream, elements, op, accumulators);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
