// Monoids: a `Value` type, an associative `operator()` and its `identity()`. Scans, reductions and atomics
// take these, as CUB's take a binary operator.
#pragma once

#include <limits>

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// `int64_t` and unsigned sums wrap around. Other signed sums must not overflow.
template <class T>
struct Plus {
  using Value = T;

  __host__ __device__ T identity() const { return 0; }
  __device__ T operator()(T a, T b) const {
    if constexpr (std::is_same_v<T, int64_t>) {
      return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
    } else {
      return a + b;
    }
  }
};

enum class Extremum : uint8_t { min, max };

/// The identity of min or max: an infinity, or the limit of an integer type.
template <class T, Extremum Direction>
inline constexpr T extremum_identity = [] {
  using Limits = std::numeric_limits<T>;
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast): a false positive on the template argument.
  constexpr bool is_min = Direction == Extremum::min;
  if constexpr (Limits::has_infinity) {
    return is_min ? Limits::infinity() : -Limits::infinity();
  } else {
    return is_min ? Limits::max() : Limits::min();
  }
}();

/// NaN propagates, and -0 is less than +0.
template <class T, Extremum Direction>
struct MinMaxOp {
  using Value = T;

  __host__ __device__ T identity() const { return extremum_identity<T, Direction>; }
  __device__ T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return Direction == Extremum::min ? min(a, b) : max(a, b);
    } else {
      return Direction == Extremum::min ? gpu::minimum(a, b) : gpu::maximum(a, b);
    }
  }
};

template <class T, class Index>
struct alignas(2 * max(sizeof(T), sizeof(Index))) IndexedValue {
  T value;
  Index index;
};

/// Selects the extreme value with its index. NaN beats any number, and -0 equals +0. A tie selects the left
/// operand or, if `IsCommutative`, the lower index. The identity ties with an item that equals
/// `extremum_identity`, and may be selected instead of that item.
template <class T, Extremum Direction, class Index, bool IsCommutative>
struct ArgMinMaxOp {
  using Value = IndexedValue<T, Index>;

  __host__ __device__ Value identity() const { return {extremum_identity<T, Direction>, 0}; }
  __device__ Value operator()(Value a, Value b) const {
    const bool selects_b =
        IsCommutative && b.index < a.index ? !is_better(a.value, b.value) : is_better(b.value, a.value);
    return {selects_b ? b.value : a.value, selects_b ? b.index : a.index};
  }

 private:
  __device__ static bool is_better(T candidate, T current) {
    const bool keeps_current = Direction == Extremum::min ? current <= candidate : current >= candidate;
    return !keeps_current && current == current;  // NOLINT(misc-redundant-expression): false for NaN.
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
