// An RAII device array for the examples and tests, on a GPU or on the emulator.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "segkit/segkit.hpp"

/// Throws `status.message` unless `status` is ok.
inline void require(const segkit::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message);
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::vector<T> values) : host_(std::move(values)) {
    void* memory = nullptr;
    if (bytes() > 0) require(segkit::backend().allocate(memory, bytes()));
    memory_.reset(memory);
    write(host_);
  }
  explicit DeviceArray(size_t count) : DeviceArray(std::vector<T>(count)) {}
  DeviceArray(std::initializer_list<T> values) : DeviceArray(std::vector<T>(values)) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  int64_t size() const { return std::ssize(host_); }
  size_t bytes() const { return host_.size() * sizeof(T); }

  /// Copies to the device. Requires `values.size() == size()`.
  void write(const std::vector<T>& values) {
    require(segkit::backend().copy(data(), values.data(), bytes()));
  }

  /// Copies to the host, after the work enqueued on the default stream.
  const std::vector<T>& read() {
    require(segkit::backend().copy(host_.data(), data(), bytes()));
    return host_;
  }

 private:
  struct Deleter {
    void operator()(void* memory) const { segkit::backend().release(memory); }
  };

  std::vector<T> host_;
  std::unique_ptr<void, Deleter> memory_;
};
