// Sums in 32-bit fixed point. Shared memory has a native atomic add only for 32-bit integers. On floats and
// on 64-bit types it is a compare-and-swap loop, which retries under contention and takes four times as long
// as the native atomic even without contention.
//
// `add(counter, value)` returns a negative number if `value` did not fit or `*counter` overflowed. The caller
// must then add `get_overflow_correction(value)` to a full-precision accumulator. Collecting sign bits takes
// half the instructions that collecting `bool`s does.
#pragma once

#include <concepts>

#include "segkit/block/scan.hpp"
#include "segkit/operators/monoids.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

/// Returns the amount that a 32-bit counter loses when it wraps around.
__device__ inline int64_t get_overflow_carry(bool is_negative) {
  return is_negative ? -(int64_t{1} << 32) : int64_t{1} << 32;
}

/// Returns a negative number if `*counter` overflows, which is when the sum's sign differs from that of both
/// operands.
__device__ inline int32_t add_and_test_overflow(int32_t* counter, int32_t addend) {
  const int32_t old = gpu::atomic_add(counter, addend);
  const auto sum = static_cast<int32_t>(static_cast<uint32_t>(old) + addend);
  return (sum ^ old) & (sum ^ addend);
}

template <class Value>
class FixedPoint;

/// Integers are exact and need no scale.
template <>
class FixedPoint<int64_t> {
 public:
  template <int BlockThreads>
  __device__ static FixedPoint from_samples(int64_t /*sample*/) {
    return {};
  }

  __device__ static int32_t add(int32_t* counter, int64_t value) {
    const int32_t overflow = add_and_test_overflow(counter, is_representable(value) ? value : 0);
    return is_representable(value) ? overflow : -1;
  }
  __device__ static int64_t get_overflow_correction(int64_t value) {
    return is_representable(value) ? get_overflow_carry(value < 0) : value;
  }
  __device__ static int64_t decode(int32_t counter) { return counter; }

 private:
  __device__ static bool is_representable(int64_t value) { return value == static_cast<int32_t>(value); }
};

/// Floats are rounded to multiples of a power-of-two resolution. A value of at least 2^16 such units has a
/// relative error of at most 2^-17, which keeps a sum of any length within the accuracy bound. Zero and
/// magnitudes in [2^16, 2^31) units are representable. `Value` is `double` only for a mean's warp sums, which
/// `add` rounds to float.
template <std::floating_point Value>
class FixedPoint<Value> {
 public:
  FixedPoint() = default;

  /// Block-wide, with one sampled item per thread. The geometric mean of the samples becomes about 2^24
  /// units, so a value 256 times smaller is still representable, and a counter overflows about once in 256
  /// additions.
  template <int BlockThreads>
  __device__ static FixedPoint from_samples(float sample) {
    const int exponent = __builtin_bit_cast(uint32_t, sample) >> fraction_bits & 0xff;
    // One reduction sums the nonzero exponents in the upper bits, and counts them in the lower 12.
    const int packed =
        block_reduce(SingleColumnLayout<BlockThreads>(), Plus<int>(), exponent == 0 ? 0 : exponent << 12 | 1);
    return FixedPoint(packed == 0 ? exponent_bias : (packed >> 12) / (packed & 0xfff));
  }

  __device__ int32_t add(int32_t* counter, float value) const {
    const bool fits = is_representable(value);
    const int32_t overflow =
        add_and_test_overflow(counter, static_cast<int32_t>(rintf(fits ? value * scale_ : 0)));
    return fits ? overflow : -1;
  }

  __device__ double get_overflow_correction(Value value) const {
    return is_representable(value) ? double{resolution_} * get_overflow_carry(value < 0) : value;
  }
  __device__ double decode(int32_t counter) const { return counter * double{resolution_}; }

 private:
  static constexpr int fraction_bits = 23;
  static constexpr int exponent_bias = 127;

  /// `exponent` is the biased exponent of a typical value.
  __device__ explicit FixedPoint(int exponent)
      : resolution_(make_power_of_two(max(exponent - 24, 1))),
        scale_(make_power_of_two(2 * exponent_bias - max(exponent - 24, 1))) {}

  /// Uses `&` and `|` to avoid branches.
  __device__ bool is_representable(float value) const {
    const float units = fabsf(value * scale_);
    return (units < 0x1p31F) & ((units >= 0x1p16F) | (value == 0));
  }

  __device__ static float make_power_of_two(int biased_exponent) {
    return __builtin_bit_cast(float, biased_exponent << fraction_bits);
  }

  float resolution_ = 1;
  float scale_ = 1;  ///< 1 / `resolution_`.
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
