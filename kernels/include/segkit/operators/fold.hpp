// The reducer for a user's associative operator on a trivially copyable type: `Fold{combine, identity}`.
#pragma once

#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class T, class Combine>
struct CustomOp {
  using Value = T;

  Combine combine;
  T identity_value;

  __host__ __device__ T identity() const { return identity_value; }
  __device__ T operator()(const T& a, const T& b) const { return combine(a, b); }
};

template <class T, class Combine>
struct Fold {
  static_assert(std::is_trivially_copyable_v<T>);
  using Item = T;
  using Partial = T;
  using Total = T;
  using Result = T;
  static constexpr bool commutative = false;
  static constexpr bool is_safe_on_padding = false;

  Fold(Combine combine, T identity) : monoid{combine, identity} {}

  __host__ __device__ const CustomOp<T, Combine>& partial() const { return monoid; }
  __host__ __device__ const CustomOp<T, Combine>& total() const { return monoid; }

  __device__ T transform(const T& item, int) const { return item; }
  __device__ T promote(const T& value, int64_t) const { return value; }
  __device__ T finalize(const T& value, Range) const { return value; }
  T get_empty_result() const { return monoid.identity(); }

  CustomOp<T, Combine> monoid;
};

}  // namespace segkit::inline SEGKIT_BUILD
