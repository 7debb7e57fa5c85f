// The floor, or bandwidth bound: streaming kernels that only read and write a given number of bytes.
#pragma once

#include "timing/timer.hpp"

namespace segkit::harness {

/// The device memory that `make_streaming_kernels` needs.
size_t get_streaming_bytes(Traffic traffic);

/// Returns several launch configurations for `traffic`, because none is fastest at every size. The first
/// suits large reads. `memory` must have the alignment of `cudaMalloc`.
std::vector<Work> make_streaming_kernels(void* memory, Traffic traffic);

}  // namespace segkit::harness
