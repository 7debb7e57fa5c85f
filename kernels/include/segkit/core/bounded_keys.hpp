// Unsorted integer keys that must lie in [0, num_keys).
#pragma once

#include "segkit/core/int_array.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// The key type is a run-time value, which halves the kernels that are compiled per operator.
class BoundedKeys {
 public:
  template <IndexType Key>
  BoundedKeys(const Key* keys) : array(AnyIntArray::from_pointer(keys)), is_signed_(std::is_signed_v<Key>) {}

  /// Returns the key as unsigned, so a negative key exceeds any `num_keys`.
  __device__ uint64_t operator[](int64_t item) const {
    return array.visit<uint32_t, uint64_t>([item](const auto* keys) -> uint64_t { return keys[item]; });
  }

  __device__ bool is_negative(int64_t item) const {
    return is_signed_ && (*this)[item] >> (8 * array.element_bytes - 1) != 0;
  }

  Dtype dtype() const { return array.dtype(); }
  Buffer get_buffer(int64_t item_count) const { return array.get_buffer("keys", item_count); }

  AnyIntArray array;

 private:
  bool is_signed_;
};

}  // namespace segkit::inline SEGKIT_BUILD
