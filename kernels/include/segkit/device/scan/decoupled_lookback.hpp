// The single-pass scan of Merrill and Garland: each block reduces one tile, looks back for its exclusive
// prefix (device/lookback/decoupled.hpp), and stores its outputs.
//
// The input is read once. But a block cannot store until every earlier tile has arrived from memory, and
// meanwhile it occupies its SM with no loads in flight. The fewer bytes a policy stores, the more that costs.
#pragma once

#include "segkit/device/lookback/decoupled.hpp"
#include "segkit/device/lookback/tile_scheduler.hpp"
#include "segkit/device/scan/policy.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Policy>
__global__
__launch_bounds__(Policy::Tile::block_threads, Policy::min_blocks_per_sm) void decoupled_lookback_kernel(
    Policy policy, TileScheduler<LookBack<typename Policy::Aggregate>> scheduler) {
  SEGKIT_SHARED(typename Policy::Aggregate, exclusive_prefix, 1);
  const int64_t tile_index = scheduler.acquire_first_tile();
  typename Policy::Agent agent(policy, tile_index);
  const auto aggregate = agent.reduce_tile();  // A carry-out, or a count of outputs.
  if (gpu::warp() == 0) {
    const auto prefix = scheduler.tile_state().compute_exclusive_prefix(
        policy.scan_op, tile_index, aggregate, Policy::has_segment_boundary(aggregate));
    if (gpu::lane() == 0) *exclusive_prefix = prefix;
  }
  __syncthreads();  // `exclusive_prefix` is written before it is read.
  agent.store_outputs(*exclusive_prefix);
}

template <ScanPolicy Policy>
struct DecoupledLookBackScan {
  Policy policy;
  TileScheduler<LookBack<typename Policy::Aggregate>> scheduler;

  DecoupledLookBackScan(Arena& arena, const auto& problem)
      : policy(arena, problem), scheduler(arena, policy.tile_count) {}

  Status launch(Stream stream) const {
    SEGKIT_TRY(scheduler.launch_reset(stream, policy.has_setup_kernel()));
    return gpu::launch<decoupled_lookback_kernel<Policy>>(
        {policy.tile_count, Policy::Tile::block_threads, /*programmatic_launch=*/true}, stream, policy,
        scheduler);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
