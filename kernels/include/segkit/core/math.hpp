// Integer helpers and index ranges for host and device code. The standard library's are host-only.
#pragma once

#include "segkit/gpu/gpu.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class T>
__host__ __device__ constexpr T min(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
__host__ __device__ constexpr T max(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

template <class T>
__host__ __device__ constexpr T clamp(T value, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return min(max(value, low), high);
}

template <class T>
__host__ __device__ constexpr T ceil_div(T dividend, std::type_identity_t<T> divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <class T>
__host__ __device__ constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// The half-open index range [begin, end).
struct Range {
  int64_t begin;
  int64_t end;

  __host__ __device__ int64_t size() const { return end - begin; }
  __host__ __device__ bool contains(int64_t index) const { return begin <= index && index < end; }
};

}  // namespace segkit::inline SEGKIT_BUILD
