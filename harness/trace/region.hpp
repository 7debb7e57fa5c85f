// The address range of an array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace segkit::harness {

struct Region {
  const void* start;
  size_t bytes;
  size_t element_bytes = 1;

  /// Wraps around for an address before `start`.
  [[nodiscard]] size_t get_offset(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
  }
  [[nodiscard]] bool contains(const void* address) const { return get_offset(address) < bytes; }
  [[nodiscard]] int64_t get_index(const void* address) const {
    return static_cast<int64_t>(get_offset(address) / element_bytes);
  }
  [[nodiscard]] const std::byte* at(size_t offset) const {
    return static_cast<const std::byte*>(start) + offset;
  }

  /// Returns the intersection with `other`, which may be empty.
  [[nodiscard]] Region overlap(const Region& other) const {
    if (contains(other.start)) return {other.start, std::min(other.bytes, bytes - get_offset(other.start))};
    if (other.contains(start)) return {start, std::min(bytes, other.bytes - other.get_offset(start))};
    return {start, 0};
  }
};

}  // namespace segkit::harness
