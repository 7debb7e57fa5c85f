// The execution configuration of a kernel, and the rules of programmatic dependent launch (PDL).
//
// From sm_90 up, PDL lets a kernel start before its predecessor in the stream has finished, which hides most
// of the launch latency. On older GPUs and on the emulator, kernels run in order and
// `gpu::trigger_dependent_launch` and `gpu::grid_dependency_sync` are no-ops.
//
//   1. A kernel is launched with `programmatic_launch` only if its predecessor is one of our own kernels,
//      or a memset, after which the flag has no effect. A call's first kernel never sets it.
//   2. The predecessor may call `gpu::trigger_dependent_launch()`, usually first of all. The dependent
//      kernel can start once every block has made that call or has exited.
//   3. The dependent kernel calls `gpu::grid_dependency_sync()` before it reads what the predecessor
//      writes, or writes what the predecessor reads. The call returns once the predecessor has finished and
//      its writes are visible. Until then the kernel may set up shared memory and read the call's inputs.
//   4. At least one block of every dependent kernel calls `gpu::grid_dependency_sync()`, even if it has no
//      work. Kernels then finish in stream order, so one sync covers all earlier kernels too.
#pragma once

#include "segkit/status.hpp"

namespace segkit {

struct LaunchConfig {
  int64_t blocks;  ///< Zero launches nothing.
  int threads;     ///< Per block, a multiple of the warp size.
  bool programmatic_launch = false;
  size_t shared_bytes = 0;  ///< Dynamic shared memory per block.
};

inline Status check_launch_config(const LaunchConfig& config) {
  if (config.blocks <= INT32_MAX) return {};
  return {Status::Code::unsupported, "this variant needs " + std::to_string(config.blocks) +
                                         " blocks for the input, expected at most 2^31 - 1"};
}

}  // namespace segkit
