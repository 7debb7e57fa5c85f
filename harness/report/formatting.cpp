#include "report/formatting.hpp"

#include <cmath>

#include "core/text.hpp"

namespace segkit::harness {

std::string format_time(double microseconds) {
  if (microseconds < 99.95) return format_fixed(microseconds, 1);
  if (microseconds < 9999.5) return format_fixed(microseconds, 0);
  if (microseconds < 999'500) return format_fixed(microseconds / 1e3, 0) + "ms";
  return format_fixed(microseconds / 1e6, 1) + "s";
}

std::string format_efficiency(double efficiency) {
  const std::string text = efficiency < 0.005 ? "<1%" : format_fixed(100 * efficiency, 0) + "%";
  return text.size() < 3 ? " " + text : text;
}

std::string format_state(State state) {
  return std::array{"ok", "WRONG", "FAULTED", "skipped"}.at(static_cast<size_t>(state));
}

std::string format_implementation(const Row& row) {
  return row.variant + (row.role == Role::baseline ? " (baseline)" : "");
}

double compute_geometric_mean(std::span<const double> ratios) {
  double log_sum = 0;
  for (const double ratio : ratios) log_sum += std::log(ratio);
  return std::exp(log_sum / static_cast<double>(ratios.size()));
}

}  // namespace segkit::harness
