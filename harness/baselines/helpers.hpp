// Helpers for multi-step baselines: launch parameters, a binary search and the workspace layout.
#pragma once

#include <algorithm>

#include "baselines/calls.hpp"

namespace segkit::harness {

constexpr unsigned helper_blocks = 2048;
constexpr unsigned helper_threads = 256;
constexpr int64_t helper_stride = int64_t{helper_blocks} * helper_threads;

__device__ inline int64_t get_grid_thread() { return (int64_t{blockIdx.x} * helper_threads) + threadIdx.x; }

/// The grid size of a kernel with one thread for each of `count` elements.
inline unsigned get_block_count(uint64_t count) {
  return static_cast<unsigned>((count + helper_threads - 1) / helper_threads);
}

/// Returns the number of elements of `sorted` that are at most `bound`.
template <class T>
__device__ int64_t upper_bound(const T* sorted, int64_t count, int64_t bound) {
  int64_t low = 0;
  for (int64_t high = count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (sorted[middle] <= bound) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Places arrays at the front of a workspace with the 256-byte alignment of `cudaMalloc`, and passes the rest
/// to CUB. A null `workspace` follows CUB's size query: pointers are null and only `bytes` is computed.
struct WorkspaceLayout {
  void* workspace;
  size_t bytes = 0;

  void* allocate(Dtype dtype, int64_t count) {
    void* array = workspace == nullptr ? nullptr : static_cast<char*>(workspace) + bytes;
    bytes += ((static_cast<size_t>(count) * size_of(dtype)) + 255) / 256 * 256;
    return array;
  }

  /// Calls `Baseline` with the rest of `total_bytes` as temporary storage. A size query raises `total_bytes`
  /// instead.
  template <class Baseline>
  cudaError_t call_with_remainder(const Problem& problem, size_t& total_bytes, Stream stream) {
    size_t remaining_bytes = workspace == nullptr ? 0 : total_bytes - bytes;
    const cudaError_t error = Baseline::call(problem, allocate(Dtype::i32, 0), remaining_bytes, stream);
    if (workspace == nullptr) total_bytes = std::max(total_bytes, bytes + remaining_bytes);
    return error;
  }
};

}  // namespace segkit::harness
