// The increment and the bit mixer of SplitMix64 (Steele, Lea and Flood, 2014).
#pragma once

#include <cstdint>

namespace segkit::harness {

inline constexpr uint64_t splitmix_increment = 0x9E3779B97F4A7C15;

constexpr uint64_t mix_bits(uint64_t word) {
  word = (word ^ word >> 30U) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27U) * 0x94D049BB133111EB;
  return word ^ word >> 31U;
}

}  // namespace segkit::harness
