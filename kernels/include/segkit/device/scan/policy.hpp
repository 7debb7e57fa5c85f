// Scans and compactions have one structure: a block loads a tile and reduces it to an aggregate, the
// aggregates of all earlier tiles combine into the tile's exclusive prefix, and with that the block stores
// its outputs.
//
// An operation defines the first and last step in a `ScanPolicy`, whose `Agent` is one block's work on one
// tile, as in CUB. The middle step has three strategies, each of which runs any policy: reduce_then_scan.hpp,
// decoupled_lookback.hpp and deferred_lookback.hpp.
#pragma once

#include <concepts>

#include "segkit/core/arena.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Policy>
concept ScanPolicy =
    requires(const Policy& policy, typename Policy::Agent& agent, typename Policy::DeferredOutputs& deferred,
             const typename Policy::Aggregate& aggregate, int64_t tile_index, Stream stream) {
      { Policy::Tile::block_threads } -> std::convertible_to<int>;
      { Policy::min_blocks_per_sm } -> std::convertible_to<int>;
      { policy.tile_count } -> std::convertible_to<int64_t>;

      // Host-side setup before the scan. If it ends with a kernel, the next launch may be programmatic.
      { policy.launch_setup(stream) } -> std::same_as<Status>;
      { policy.has_setup_kernel() } -> std::same_as<bool>;

      // The monoid on aggregates. If `is_segmented`, an aggregate with a boundary is an inclusive prefix.
      { policy.scan_op(aggregate, aggregate) } -> std::same_as<typename Policy::Aggregate>;
      { Policy::has_segment_boundary(aggregate) } -> std::same_as<bool>;
      { Policy::is_segmented } -> std::convertible_to<bool>;

      // One thread prefetches a tile into L2. `prefetch_initial_tile` may run before the setup kernel
      // finishes.
      policy.prefetch_initial_tile(tile_index);
      policy.prefetch_tile(tile_index);

      // Block-wide calls. The constructor loads the tile, and a `__syncthreads()` must follow `reduce_tile`.
      // `is_write_heavy` says whether the tile stores enough to slow down loads; the constructor takes the
      // previous tile's answer, to select a cache policy.
      requires std::constructible_from<typename Policy::Agent, Policy, int64_t, /*is_write_heavy=*/bool>;
      { agent.reduce_tile() } -> std::same_as<typename Policy::Aggregate>;
      { agent.is_write_heavy() } -> std::same_as<bool>;
      agent.store_outputs(/*exclusive_prefix=*/aggregate);

      // Instead of `store_outputs`: `defer` stores the outputs that do not depend on the exclusive prefix,
      // and buffers the other `count` in registers until `flush`.
      { deferred.can_defer(agent) } -> std::same_as<bool>;
      { deferred.count } -> std::convertible_to<int>;
      deferred.defer(agent);
      deferred.flush(policy, tile_index, /*exclusive_prefix=*/aggregate);
    };

/// The base of a variant that runs `P::Policy` with `Strategy`, for any problem type `P`.
template <template <class> class Strategy>
struct ScanVariant {
  static constexpr bool finds_faults = true;

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<Strategy<typename P::Policy>>(problem);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    const Strategy<typename P::Policy> strategy(arena, problem);
    SEGKIT_TRY(strategy.policy.launch_setup(stream));
    return strategy.launch(stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
