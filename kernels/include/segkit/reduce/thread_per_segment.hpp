// One thread per segment: the sequential algorithm, run once for each segment.
//
// It is fast on segments of a few items, where the loads are nearly coalesced and threads need no
// coordination. On long segments it is slow for two reasons: each lane reads a different cache line, and a
// warp runs as long as its longest segment. A single huge segment leaves the whole GPU waiting for one
// thread.
//
// This is the "scalar" kernel of Bell and Garland, "Implementing Sparse Matrix-Vector Multiplication on
// Throughput-Oriented Processors", 2009.
#pragma once

#include "segkit/reduce/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

/// `P` is the `Reduce` of common/problem.hpp. It holds the arrays, the operator and the loop
/// `combine_every`.
template <class P>
__global__ void thread_per_segment_kernel(P problem) {
  const int64_t segment = gpu::grid_thread();
  if (segment >= problem.segments) return;  // The last block may have more threads than segments.

  const Range items = problem.items_of(segment);
  problem.store(segment, problem.combine_every(/*stride=*/1, items), items);
}

struct ThreadPerSegment {
  static constexpr Info info{.name = "thread_per_segment",
                             .idea = "Each thread loops over one segment",
                             .reading_order = 10,
                             .reproducible = true,
                             .keeps_order = true};
  static constexpr int block_threads = 256;

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }
  static size_t workspace_bytes(const auto&) { return 0; }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    const int64_t block_count = ceil_div(problem.segments, block_threads);
    return gpu::launch<thread_per_segment_kernel<P>>({block_count, block_threads}, stream, problem);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
