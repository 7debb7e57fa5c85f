// Block-wide segmented scan and reduction of one value per thread, like CUB's `BlockScan` with
// `BLOCK_SCAN_WARP_SCANS`. Each warp scans its lanes, and threads then combine the aggregates of earlier
// warps.
#pragma once

#include "segkit/block/thread_layout.hpp"
#include "segkit/operators/segmented.hpp"
#include "segkit/warp/scan.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Scans each column of `Layout` across the groups. The constructor contains one `__syncthreads()`. The block
/// needs another between the last query and the next `BlockScan` of the same types, which reuses the shared
/// memory.
template <class Layout, class Monoid, class Value>
class BlockScan {
  static constexpr int warp_count = Layout::block_threads / warp_size;

 public:
  __device__ BlockScan(const Layout& layout, const Monoid& combine, const FlaggedValue<Value>& input)
      : combine_(combine), lane_prefix_{combine.identity(), false} {
    SEGKIT_SHARED(FlaggedValue<Value>, warp_aggregates, warp_count * Layout::max_group_size);
    warp_aggregates_ = warp_aggregates + layout.column_in_group();

    const uint32_t head_flags = gpu::ballot(input.has_boundary) & layout.column_lane_mask();
    const Value inclusive =
        warp_scan(combine, input.value, get_head_distance(head_flags), layout.group_size());
    if (layout.group_in_warp() == layout.groups_per_warp() - 1)
      get_warp_aggregate(gpu::warp()) = {inclusive, head_flags != 0};
    const Value exclusive = gpu::shuffle_up(inclusive, layout.group_size() % warp_size);
    if (layout.group_in_warp() > 0) lane_prefix_ = {exclusive, (head_flags & ((1U << gpu::lane()) - 1)) != 0};
    __syncthreads();  // All warp aggregates are written before any is read.
  }

  __device__ FlaggedValue<Value> get_exclusive_prefix() const {
    return prepend_warps(lane_prefix_, gpu::warp());
  }
  __device__ FlaggedValue<Value> get_block_aggregate() const {
    return prepend_warps({combine_.identity(), false}, warp_count);
  }

 private:
  __device__ FlaggedValue<Value>& get_warp_aggregate(int warp) const {
    return warp_aggregates_[warp * Layout::max_group_size];
  }

  /// Combines the aggregates of the warps before `warp` with `suffix`, from right to left. The loop stops at
  /// the first segment boundary, which is usually close.
  __device__ FlaggedValue<Value> prepend_warps(FlaggedValue<Value> suffix, int warp) const {
#pragma unroll 1
    while (!suffix.has_boundary && warp > 0) {
      const FlaggedValue<Value> left = get_warp_aggregate(--warp);
      suffix = {combine_(left.value, suffix.value), left.has_boundary};
    }
    return suffix;
  }

  Monoid combine_;
  FlaggedValue<Value> lane_prefix_;  ///< The exclusive prefix within the warp.
  FlaggedValue<Value>* warp_aggregates_;
};

/// Returns the reduction of `value` over the thread's column to every thread. Barriers are as in `BlockScan`.
template <class Layout, class Monoid, class Value>
__device__ Value block_reduce(const Layout& layout, const Monoid& combine, const Value& value) {
  return BlockScan(layout, combine, FlaggedValue<Value>{value, false}).get_block_aggregate().value;
}

/// Barriers are as in `BlockScan`.
template <int BlockThreads, class Monoid, class Value>
__device__ Value block_exclusive_scan(const Monoid& combine, const Value& value) {
  return BlockScan(SingleColumnLayout<BlockThreads>(), combine, FlaggedValue<Value>{value, false})
      .get_exclusive_prefix()
      .value;
}

}  // namespace segkit::inline SEGKIT_BUILD
