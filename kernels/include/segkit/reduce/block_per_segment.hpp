// One block per segment. The threads stride over the items with coalesced loads, then reduce through shuffles
// and shared memory. CUB's `DeviceSegmentedReduce` works this way.
//
// It is fast if there are more segments than resident blocks, and each has thousands of items. A short
// segment pays for a whole block and its barrier, and a huge segment is read by a single SM.
//
// See Harris, "Optimizing Parallel Reduction in CUDA", 2007.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/reduce/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <int BlockThreads, class P>
__global__ void block_per_segment_kernel(P problem) {
  const int64_t segment = blockIdx.x;
  const Range items = problem.items_of(segment);
  auto aggregate = problem.combine_every(/*stride=*/BlockThreads, {items.begin + gpu::thread(), items.end});
  // Each warp reduces its lanes. After one barrier, the warp aggregates are combined from shared memory.
  aggregate = block_reduce(SingleColumnLayout<BlockThreads>(), problem.reducer.total(), aggregate);
  if (gpu::thread() == 0) problem.store(segment, aggregate, items);
}

struct BlockPerSegment {
  static constexpr Info info{
      .name = "block_per_segment",
      .idea = "Each block reads one segment with coalesced loads, then reduces its threads",
      .reading_order = 30,
      .reproducible = true,
      .keeps_order = false};
  static constexpr int block_threads = 128;

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }
  static size_t workspace_bytes(const auto&) { return 0; }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    return gpu::launch<block_per_segment_kernel<block_threads, P>>({problem.segments, block_threads}, stream,
                                                                   problem);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
