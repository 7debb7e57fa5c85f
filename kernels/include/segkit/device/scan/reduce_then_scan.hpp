// Reduce-then-scan in three kernels: the upsweep reduces each tile, one block scans the tile aggregates (the
// spine), and the downsweep loads each tile again and stores its outputs. It is deterministic and no block
// waits for another, but it reads the input twice.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/device/scan/policy.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Policy>
__global__ __launch_bounds__(Policy::Tile::block_threads) void upsweep_kernel(
    Policy policy, typename Policy::Aggregate* spine) {
  const auto aggregate = typename Policy::Agent(policy, blockIdx.x).reduce_tile();
  if (gpu::thread() == 0) spine[blockIdx.x] = aggregate;
}

/// One block replaces each tile's aggregate by its exclusive prefix.
template <int BlockThreads, class Policy>
__global__ __launch_bounds__(BlockThreads) void spine_scan_kernel(Policy policy,
                                                                  typename Policy::Aggregate* spine) {
  using Aggregate = typename Policy::Aggregate;
  const auto combine = policy.scan_op;
  const int64_t tiles_per_thread = ceil_div(policy.tile_count, BlockThreads);
  const Range tiles{gpu::thread() * tiles_per_thread,
                    min((gpu::thread() + 1) * tiles_per_thread, policy.tile_count)};

  Aggregate thread_aggregate = combine.identity();
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile)
    thread_aggregate = combine(thread_aggregate, spine[tile]);
  Aggregate exclusive_prefix = block_exclusive_scan<BlockThreads>(combine, thread_aggregate);
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Aggregate inclusive_prefix = combine(exclusive_prefix, spine[tile]);
    spine[tile] = exclusive_prefix;
    exclusive_prefix = inclusive_prefix;
  }
}

template <class Policy>
__global__ __launch_bounds__(Policy::Tile::block_threads) void downsweep_kernel(
    Policy policy, const typename Policy::Aggregate* spine) {
  typename Policy::Agent agent(policy, blockIdx.x);
  agent.reduce_tile();
  __syncthreads();  // Threads store outputs that other threads left in shared memory.
  agent.store_outputs(spine[blockIdx.x]);
}

template <class Policy>
Status launch_reduce_then_scan(const Policy& policy, typename Policy::Aggregate* spine, Stream stream) {
  constexpr int spine_threads = 1024;
  const LaunchConfig per_tile{policy.tile_count, Policy::Tile::block_threads};
  SEGKIT_TRY(gpu::launch<upsweep_kernel<Policy>>(per_tile, stream, policy, spine));
  SEGKIT_TRY(
      gpu::launch<spine_scan_kernel<spine_threads, Policy>>({1, spine_threads}, stream, policy, spine));
  return gpu::launch<downsweep_kernel<Policy>>(per_tile, stream, policy, spine);
}

template <ScanPolicy Policy>
struct ReduceThenScan {
  Policy policy;
  typename Policy::Aggregate* spine;

  ReduceThenScan(Arena& arena, const auto& problem)
      : policy(arena, problem), spine(arena.allocate<typename Policy::Aggregate>(policy.tile_count)) {}

  Status launch(Stream stream) const { return launch_reduce_then_scan(policy, spine, stream); }
};

}  // namespace segkit::inline SEGKIT_BUILD
