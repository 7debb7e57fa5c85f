// Selects the implementations of each case, and scales cases down for the emulator.
#pragma once

#include "model/case.hpp"
#include "run/platform.hpp"

namespace segkit::harness {

struct PlannedCase {
  Case test_case;
  std::vector<Implementation> implementations;  ///< Not yet filtered by `supports`.
};

/// Omits the implementations whose row names do not match `filter`, and the cases that then have none.
std::vector<PlannedCase> plan_cases(std::span<const Case> cases, const Platform& platform,
                                    const std::string& filter);

/// Limits that keep a case to about a second on the emulator, even with one block per segment.
inline constexpr int64_t max_emulator_values = 1 << 17;
inline constexpr int64_t max_emulator_segments = 1 << 13;
inline constexpr int64_t max_emulator_results = 1 << 20;

/// Halves a case until it is within those limits. Throws an `InputError` if it has too many columns for that.
void scale_for_emulator(Case& test_case);

}  // namespace segkit::harness
