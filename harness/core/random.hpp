// A counter-based random number generator (SplitMix64). Any thread can generate any part of a workload, and a
// seed produces the same workload with every compiler.
#pragma once

#include <cmath>
#include <numbers>

#include "core/splitmix.hpp"
#include "segkit/types.hpp"

namespace segkit::harness {

class Random {
 public:
  /// Selects one of the independent streams of a seed.
  enum class Purpose : uint8_t { lengths, values, keys };

  Random(uint64_t seed, Purpose purpose)
      : state_(mix_bits(mix_bits(seed) + static_cast<uint64_t>(purpose))) {}

  /// Returns an independent generator for the segment or item at `index`.
  [[nodiscard]] Random at(int64_t index) const {
    Random forked = *this;
    forked.state_ = mix_bits(state_ + (static_cast<uint64_t>(index) * splitmix_increment));
    return forked;
  }

  uint64_t bits() { return mix_bits(state_ += splitmix_increment); }

  /// Uniform in [0, bound).
  int64_t below(int64_t bound) {
    return static_cast<int64_t>(static_cast<__uint128_t>(bits()) * static_cast<uint64_t>(bound) >> 64U);
  }

  /// Uniform in [0, 1).
  double unit() { return static_cast<double>(static_cast<int64_t>(bits() >> 11U)) * 0x1p-53; }

  /// Uniform in (0, 1], for logarithms and negative powers.
  double positive_unit() { return 1 - unit(); }

  /// Mean 0 and deviation 1, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(positive_unit()));
    return radius * std::cos(2 * std::numbers::pi * unit());
  }

 private:
  uint64_t state_;
};

}  // namespace segkit::harness
