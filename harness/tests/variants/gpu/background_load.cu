#include <algorithm>

#include "core/cuda_status.hpp"
#include "core/error.hpp"
#include "tests/variants/gpu/background_load.hpp"

namespace segkit::harness {
namespace {

constexpr int max_block_count = 1024;

__global__ void spin_kernel(long long cycles, volatile int* started) {
  if (threadIdx.x == 0) started[blockIdx.x] = 1;
  __threadfence_system();  // Makes the flag visible to the host while the kernel is still running.
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

int get_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  require(to_status(cudaGetDevice(&device)));
  require(to_status(cudaDeviceGetAttribute(&value, attribute, device)));
  return value;
}

/// Never freed, because `cudaFreeHost` would wait for the kernel.
int* get_host_flags() {
  static void* flags = nullptr;
  if (flags == nullptr)
    require(to_status(cudaHostAlloc(&flags, max_block_count * sizeof(int), cudaHostAllocMapped)));
  return static_cast<int*>(flags);
}

}  // namespace

void launch_background_load(Stream stream, int milliseconds) {
  const int blocks = std::clamp(get_attribute(cudaDevAttrMultiProcessorCount) * 7 / 8, 1, max_block_count);
  // A block that uses all the shared memory of its SM prevents other blocks from being resident.
  const int shared_bytes = get_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  require(to_status(
      cudaFuncSetAttribute(spin_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes)));
  const long long cycles =
      static_cast<long long>(get_attribute(cudaDevAttrClockRate)) * milliseconds;  // It is in kHz.

  volatile int* started = get_host_flags();
  std::fill_n(started, blocks, 0);
  spin_kernel<<<blocks, 1024, shared_bytes, stream>>>(cycles, started);
  require(to_status(cudaGetLastError()));
  while (std::count(started, started + blocks, 1) < blocks && cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
}

}  // namespace segkit::harness
