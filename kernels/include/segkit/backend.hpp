// Where kernels run: a GPU or the emulator. Code that holds a `Backend` is compiled once and serves both.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "segkit/emulator.hpp"
#include "segkit/gpu/namespace.hpp"
#include "segkit/variant.hpp"

namespace segkit {

struct Device {
  std::string name;
  int multiprocessors = 0;
  size_t l2_bytes = 0;
  std::string driver_version;  ///< The newest CUDA version that the driver supports. Empty on the emulator.
  std::string toolkit_version;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Every variant of every operation, sorted by operation and then in reading order.
  [[nodiscard]] virtual std::span<const Variant> variants() const = 0;

  /// Null if there is no such variant.
  [[nodiscard]] const Variant* find(std::string_view operation, std::string_view name = "auto") const {
    const auto candidates = variants();
    const auto match = std::find_if(candidates.begin(), candidates.end(), [&](const Variant& variant) {
      return variant.operation == operation && variant.info.name == name;
    });
    return match == candidates.end() ? nullptr : &*match;
  }

  /// Null on a GPU.
  [[nodiscard]] virtual Emulator* emulator() const = 0;

  /// Describes the current device. Fails if there is no usable device.
  virtual Status describe(Device& device) const = 0;

  virtual Status allocate(void*& memory, size_t bytes) const = 0;
  virtual void release(void* memory) const = 0;
  /// Copies between host or device addresses, after the work enqueued on the default stream.
  virtual Status copy(void* destination, const void* source, size_t bytes) const = 0;
  virtual Status fill(void* memory, uint8_t byte, size_t bytes, Stream stream) const = 0;
  virtual Status synchronize(Stream stream) const = 0;
};

inline namespace SEGKIT_BUILD {

/// The GPU when linked with `segkit::segkit`, the emulator with `segkit::emulated`.
const Backend& backend();

}  // namespace SEGKIT_BUILD
}  // namespace segkit
