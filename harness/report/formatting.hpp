// Formats the numbers and names in tables.
#pragma once

#include "model/row.hpp"

namespace segkit::harness {

/// Microseconds without a unit, or "ms" or "s" for long times.
std::string format_time(double microseconds);
std::string format_efficiency(double efficiency);
/// "ok", "WRONG", "FAULTED" or "skipped".
std::string format_state(State state);
/// "auto", "cub_reduce (baseline)"
std::string format_implementation(const Row& row);

double compute_geometric_mean(std::span<const double> ratios);

}  // namespace segkit::harness
