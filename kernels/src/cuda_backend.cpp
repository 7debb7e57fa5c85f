// The current CUDA device as a `Backend`.
#include "registry.hpp"
#include "segkit/backend.hpp"
#include "segkit/gpu/native/host.hpp"

namespace segkit::inline native {
namespace {

using gpu::to_status;

std::string format_version(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

class CudaBackend final : public Backend {
 public:
  std::span<const Variant> variants() const override { return get_registered_variants(); }
  Emulator* emulator() const override { return nullptr; }

  Status describe(Device& device) const override {
    int ordinal = 0;
    int driver_version = 0;
    cudaDeviceProp properties{};
    SEGKIT_TRY(to_status(cudaGetDevice(&ordinal)));
    SEGKIT_TRY(to_status(cudaGetDeviceProperties(&properties, ordinal)));
    SEGKIT_TRY(to_status(cudaDriverGetVersion(&driver_version)));
    device = {properties.name, properties.multiProcessorCount, static_cast<size_t>(properties.l2CacheSize),
              format_version(driver_version), format_version(CUDART_VERSION)};
    return {};
  }

  Status allocate(void*& memory, size_t bytes) const override {
    return to_status(cudaMalloc(&memory, bytes));
  }
  void release(void* memory) const override { cudaFree(memory); }

  Status copy(void* destination, const void* source, size_t bytes) const override {
    if (bytes == 0) return {};
    SEGKIT_TRY(to_status(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault)));
    // From pageable or device memory to the device, cudaMemcpy can return before the data has arrived, and a
    // non-blocking stream does not wait for it.
    return synchronize(nullptr);
  }

  Status fill(void* memory, uint8_t byte, size_t bytes, Stream stream) const override {
    return gpu::memset_async(memory, byte, bytes, stream);
  }

  Status synchronize(Stream stream) const override { return to_status(cudaStreamSynchronize(stream)); }
};

}  // namespace

const Backend& backend() {
  static const CudaBackend backend;
  return backend;
}

}  // namespace segkit::inline native
