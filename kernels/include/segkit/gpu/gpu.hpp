// The CUDA primitives that kernels use. Under nvcc they map to intrinsics and PTX; under a host compiler with
// SEGKIT_EMULATED, the same names run on the emulator. No code outside this directory depends on which.
//
// Grids and blocks are one-dimensional, block sizes are multiples of 32, and shuffles and votes use the full
// warp mask. gpu/native/ documents each primitive.
#pragma once

#include <cstring>

#include "segkit/gpu/namespace.hpp"

#ifdef SEGKIT_EMULATED
#include "segkit/gpu/emulated/device.hpp"
#include "segkit/gpu/emulated/host.hpp"
#else
#include "segkit/gpu/native/async_copy.hpp"
#include "segkit/gpu/native/device.hpp"
#include "segkit/gpu/native/host.hpp"
#endif

namespace segkit::inline SEGKIT_BUILD::gpu {

// The thread's index in its block, its index in its warp, its warp's index in the block, and its global
// index.

__device__ inline int thread() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp() { return static_cast<int>(threadIdx.x / warp_size); }
__device__ inline int64_t grid_thread() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace segkit::inline SEGKIT_BUILD::gpu
