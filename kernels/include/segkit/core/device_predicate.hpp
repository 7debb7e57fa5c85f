// Device-side selection between kernels, without host synchronization. The host enqueues every candidate, and
// each exits at once unless its predicate is true.
#pragma once

#include "segkit/gpu/gpu.hpp"

namespace segkit::inline SEGKIT_BUILD {

struct DevicePredicate {
  const bool* flag = nullptr;  ///< Written by an earlier kernel. If null, the predicate is true.
  bool expected = true;

  __device__ bool is_true() const { return flag == nullptr || *flag == expected; }
};

}  // namespace segkit::inline SEGKIT_BUILD
