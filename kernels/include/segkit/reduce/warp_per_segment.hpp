// One warp per segment. Lane i reduces items i, i + 32, i + 64 and so on, so the loads are coalesced.
// Shuffles then reduce the 32 lanes.
//
// It is fast on segments of hundreds to thousands of items. On short segments most lanes are idle and the
// shuffles dominate. A huge segment is still read by one warp.
//
// This is the "vector" kernel of Bell and Garland, "Implementing Sparse Matrix-Vector Multiplication on
// Throughput-Oriented Processors", 2009.
#pragma once

#include "segkit/reduce/common/problem.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <class P>
__global__ void warp_per_segment_kernel(P problem) {
  const int64_t segment = gpu::grid_thread() / warp_size;
  if (segment >= problem.segments) return;  // Whole warps exit, so the shuffles below have all their lanes.

  const Range items = problem.items_of(segment);
  auto aggregate = problem.combine_every(/*stride=*/warp_size, {items.begin + gpu::lane(), items.end});
  // A lane with no item holds the identity. Items 0 and 32 are combined before item 1, so the operator must
  // be commutative.
  aggregate = warp_reduce(problem.reducer.total(), aggregate);
  if (gpu::lane() == 0) problem.store(segment, aggregate, items);
}

struct WarpPerSegment {
  static constexpr Info info{
      .name = "warp_per_segment",
      .idea = "Each warp reads one segment with coalesced loads, then reduces its lanes",
      .reading_order = 20,
      .reproducible = true,
      .keeps_order = false};
  static constexpr int block_threads = 256;

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }
  static size_t workspace_bytes(const auto&) { return 0; }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    const int64_t block_count = ceil_div(problem.segments, block_threads / warp_size);
    return gpu::launch<warp_per_segment_kernel<P>>({block_count, block_threads}, stream, problem);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
