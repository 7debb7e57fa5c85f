#include "core/device_memory.hpp"

#include <vector>

#include "core/error.hpp"
#include "core/host_memory.hpp"

namespace segkit::harness {

void DeviceMemory::resize(size_t bytes) {
  if (bytes == bytes_) return;
  memory_.reset();
  bytes_ = 0;
  if (backend().emulator() != nullptr) require_host_memory(bytes);
  void* memory = nullptr;
  if (bytes > 0) require(backend().allocate(memory, bytes));
  memory_.reset(memory);
  bytes_ = bytes;
}

void GuardedMemory::reset_guards(size_t bytes, size_t shift, std::optional<uint8_t> contents) {
  front_bytes_ = guard_bytes_ + shift;
  bytes_ = bytes;
  if (guard_bytes_ == 0) memory_.resize(0);
  memory_.reserve(front_bytes_ + bytes + guard_bytes_);
  const Backend& backend = memory_.backend();
  require(backend.fill(memory_.data(), guard_byte, front_bytes_, nullptr));
  if (contents) require(backend.fill(data(), *contents, bytes, nullptr));
  require(backend.fill(memory_.data() + front_bytes_ + bytes, guard_byte, guard_bytes_, nullptr));
}

bool GuardedMemory::is_intact(size_t start, size_t bytes) const {
  std::vector<uint8_t> guard(bytes);
  require(memory_.backend().copy(guard.data(), memory_.data() + start, bytes));
  return guard == std::vector<uint8_t>(bytes, guard_byte);
}

std::string_view GuardedMemory::find_guard_overwrite() const {
  if (!is_intact(0, front_bytes_)) return "before";
  return is_intact(front_bytes_ + bytes_, guard_bytes_) ? "" : "past the end of";
}

}  // namespace segkit::harness
