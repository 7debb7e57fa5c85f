// An unsegmented prefix sum of 32-bit counts, on which the textbook variants of other operations are built.
#pragma once

#include "segkit/device/scan/reduce_then_scan.hpp"
#include "segkit/operators/sum.hpp"
#include "segkit/scan/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class = void>  // A template, so that the header can define it.
__global__ void single_segment_offsets_kernel(int64_t* offsets, int64_t item_count) {
  if (gpu::thread() < 2) offsets[gpu::thread()] = gpu::thread() * item_count;
}

template <class = void>
Status launch_single_segment_offsets(int64_t* offsets, int64_t item_count, Stream stream) {
  return gpu::launch<single_segment_offsets_kernel<>>({1, warp_size}, stream, offsets, item_count);
}

/// The caller fills `input`, calls `launch`, and reads `output`.
template <class Problem = Scan<Sum<int32_t>, const int32_t*>>
class PrefixSum {
 public:
  int32_t* input;
  int64_t* output;

  PrefixSum(Arena& arena, int64_t item_count, bool exclusive)
      : input(arena.allocate<int32_t>(item_count)),
        output(arena.allocate<int64_t>(item_count)),
        item_count_(item_count),
        offsets_(arena.allocate<int64_t>(2)),
        scan_(arena, make_problem(exclusive)) {}

  Status launch(Stream stream) const {
    SEGKIT_TRY(launch_single_segment_offsets(offsets_, item_count_, stream));
    SEGKIT_TRY(scan_.policy.launch_setup(stream));
    return scan_.launch(stream);
  }

 private:
  Problem make_problem(bool exclusive) const {
    Problem problem({}, input, item_count_, offsets_, 1, output);
    problem.exclusive = exclusive;
    return problem;
  }

  int64_t item_count_;
  int64_t* offsets_;
  ReduceThenScan<typename Problem::Policy> scan_;
};

}  // namespace segkit::inline SEGKIT_BUILD
