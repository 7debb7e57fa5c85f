// Per-thread register arrays, and vectorized loads and stores of them.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

inline constexpr int vector_bytes = 16;
inline constexpr int cache_line_bytes = 128;

/// Whether an aligned `T` never straddles two 16-byte vectors.
template <class T>
inline constexpr bool is_vectorizable = sizeof(T) == alignof(T) && sizeof(T) <= vector_bytes;

/// Returns `address` modulo `alignment`, in bytes.
__device__ inline unsigned get_misalignment(const void* address, unsigned alignment = vector_bytes) {
  return reinterpret_cast<uintptr_t>(address) % alignment;
}

/// Returns how many of the `count` elements precede the first 16-byte boundary.
template <class T>
__device__ int count_unaligned_prefix(const T* elements, int count) {
  return min<int>(-get_misalignment(elements) % unsigned{vector_bytes} / sizeof(T), count);
}

/// A per-thread array. Its elements are uninitialized, so `T` needs no default constructor.
template <class T, int Size>
struct RegisterArray {
  union {
    T elements[Size];
  };

  __device__ RegisterArray() {}  // NOLINT(modernize-use-equals-default): the default would be deleted.
  __device__ T& operator[](int index) { return elements[index]; }
  __device__ const T& operator[](int index) const { return elements[index]; }
};

/// Loads or stores `Count` consecutive elements with the widest accesses, up to 16 bytes, that divide their
/// total size. `address` must be aligned to that width.
template <int Count, class T>
class VectorAccess {
  static constexpr int bytes = Count * sizeof(T);
  static constexpr int width = min(bytes & -bytes, vector_bytes);
  using Word = std::conditional_t<(width >= 4), uint32_t, uint8_t>;
  struct alignas(width) Vector {
    Word words[width / sizeof(Word)];
  };

 public:
  __device__ static RegisterArray<T, Count> load(const T* address) {
    SEGKIT_OBSERVE_READ(address, Count);
    Vector vectors[bytes / width];
#pragma unroll
    for (int i = 0; i < bytes / width; ++i) vectors[i] = reinterpret_cast<const Vector*>(address)[i];
    RegisterArray<T, Count> values;
    memcpy(static_cast<void*>(values.elements), vectors, bytes);
    return values;
  }

  __device__ static void store(T* address, const T* values) {
    Vector vectors[bytes / width];
    memcpy(vectors, values, bytes);
#pragma unroll
    for (int i = 0; i < bytes / width; ++i) reinterpret_cast<Vector*>(address)[i] = vectors[i];
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
