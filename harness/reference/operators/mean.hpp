// The reference of `mean`. An empty segment has the result NaN.
#pragma once

#include "reference/wide_sum.hpp"

namespace segkit::harness {

template <std::integral T>
struct OperatorReference<Op::mean, T> : WideIntegerSum<T> {
  using Result = double;
  using Limits = std::numeric_limits<Result>;
  static constexpr bool rounds = true;

  [[nodiscard]] Estimate<Result> get_result(int64_t length, bool /*has_integer_values*/) const {
    if (length == 0) return {Limits::quiet_NaN(), 0};
    const double mean = static_cast<double>(this->sum) / static_cast<double>(length);
    return {mean, 4 * Limits::epsilon() * std::abs(mean)};
  }
};

template <class T>
struct OperatorReference<Op::mean, T> : WideFloatSum<T> {
  using Result = NumberType<T>;
  using Limits = std::numeric_limits<Result>;

  [[nodiscard]] Estimate<Result> get_result(int64_t length, bool has_integer_values) const {
    if (length == 0) return {Limits::quiet_NaN(), 0};
    Estimate<Result> estimate = this->estimate_quotient(length, length);
    if (has_integer_values && this->is_exact_for_integers() && std::isfinite(estimate.value))
      estimate.tolerance = 2 * Limits::epsilon() * std::abs(estimate.value);
    // The kernels accumulate the mean of narrower types in f64, which cannot overflow.
    if (std::is_same_v<Result, double> && this->may_overflow()) estimate.tolerance = Limits::infinity();
    return estimate;
  }
};

}  // namespace segkit::harness
