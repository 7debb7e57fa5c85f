// RAII device allocations, with or without guard bytes.
#pragma once

#include <memory>
#include <optional>

#include "segkit/backend.hpp"

namespace segkit::harness {

class DeviceMemory {
 public:
  explicit DeviceMemory(const Backend& backend) : memory_(nullptr, Release{&backend}) {}

  /// Allocates exactly `bytes`, so that a sanitizer detects any access past the end. Contents are lost.
  void resize(size_t bytes);
  /// Allocates at least `bytes`, which avoids most reallocations. Contents may be lost.
  void reserve(size_t bytes) {
    if (bytes > bytes_) resize(bytes);
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  [[nodiscard]] const Backend& backend() const { return *memory_.get_deleter().backend; }

 private:
  struct Release {
    const Backend* backend;
    void operator()(void* memory) const { backend->release(memory); }
  };

  std::unique_ptr<void, Release> memory_;
  size_t bytes_ = 0;
};

/// How out-of-bounds accesses are detected. Guard bytes and initialized memory would hide them from a
/// sanitizer.
enum class BoundsCheckMode : uint8_t { guards, sanitizer };

/// Memory with guard bytes on both sides, which detect out-of-bounds writes. In sanitizer mode it has no
/// guards, and is reallocated for each use.
class GuardedMemory {
 public:
  explicit GuardedMemory(const Backend& backend, BoundsCheckMode mode = BoundsCheckMode::guards)
      : memory_(backend), guard_bytes_(mode == BoundsCheckMode::guards ? 4096 : 0) {}

  /// Provides `bytes` that start `shift` bytes past an aligned address, writes the guards, and fills the
  /// memory with `contents` if set.
  void reset_guards(size_t bytes, size_t shift, std::optional<uint8_t> contents);

  [[nodiscard]] void* data() const { return memory_.data() + front_bytes_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  /// "before" or "past the end of" if a guard was overwritten, else empty.
  [[nodiscard]] std::string_view find_guard_overwrite() const;

 private:
  static constexpr uint8_t guard_byte = 0xC5;

  [[nodiscard]] bool is_intact(size_t start, size_t bytes) const;

  DeviceMemory memory_;
  size_t guard_bytes_;
  size_t front_bytes_ = 0;
  size_t bytes_ = 0;
};

}  // namespace segkit::harness
