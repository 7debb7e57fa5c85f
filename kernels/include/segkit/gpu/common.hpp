// The types that the native and the emulated primitives share.
#pragma once

#include "segkit/gpu/launch_config.hpp"
#include "segkit/problem.hpp"

struct CUevent_st;

namespace segkit {

using Event = CUevent_st*;  ///< A `cudaEvent_t`.

inline constexpr int warp_size = 32;

/// The widest load or store of one thread, like CUDA's `uint4`.
struct alignas(16) Vec128 {
  uint32_t words[4];
};

/// The attributes of the current device that variants may depend on.
struct DeviceProperties {
  int multiprocessors;  ///< The number of SMs.
  size_t l2_bytes;
  size_t shared_bytes;  ///< The maximum per block. Every supported GPU has at least 64 KiB.
};

}  // namespace segkit
