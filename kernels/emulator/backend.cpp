// The emulator's `Backend`. Device memory is host memory.
#include <cstdlib>
#include <cstring>

#include "registry.hpp"
#include "segkit/backend.hpp"
#include "segkit/gpu/emulated/host.hpp"

namespace segkit::inline emulated {
namespace {

class EmulatedBackend final : public Backend {
 public:
  std::span<const Variant> variants() const override { return get_registered_variants(); }
  Emulator* emulator() const override { return &emulator::get_instance(); }

  Status describe(Device& device) const override {
    const DeviceProperties properties = gpu::get_device_properties();
    device = {"emulator", properties.multiprocessors, properties.l2_bytes, "", ""};
    return {};
  }

  Status allocate(void*& memory, size_t bytes) const override {
    constexpr size_t alignment = 256;  // As cudaMalloc guarantees.
    if (posix_memalign(&memory, alignment, bytes) == 0) return {};
    return {Status::Code::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes"};
  }

  void release(void* memory) const override { std::free(memory); }

  Status copy(void* destination, const void* source, size_t bytes) const override {
    if (bytes > 0) std::memcpy(destination, source, bytes);
    return {};
  }

  Status fill(void* memory, uint8_t byte, size_t bytes, Stream stream) const override {
    return gpu::memset_async(memory, byte, bytes, stream);
  }

  Status synchronize(Stream) const override { return {}; }
};

}  // namespace

const Backend& backend() {
  static const EmulatedBackend backend;
  return backend;
}

}  // namespace segkit::inline emulated
