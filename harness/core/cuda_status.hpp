// Converts CUDA runtime errors, for the timer, the floor and the baselines.
#pragma once

#include <cuda_runtime_api.h>

#include "segkit/status.hpp"

namespace segkit::harness {

inline Status to_status(cudaError_t error) {
  if (error == cudaSuccess) return {};
  return {Status::Code::device_failure, cudaGetErrorString(error)};
}

}  // namespace segkit::harness
