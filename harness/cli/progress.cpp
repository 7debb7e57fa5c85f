#include "cli/progress.hpp"

#include "core/text.hpp"

namespace segkit::harness {
namespace {

constexpr double seconds_between_lines = 5;

/// The fixed cost of a case equals that of about 8 million values.
double estimate_cost(const PlannedCase& planned) {
  const auto values = static_cast<double>(planned.test_case.size.items * planned.test_case.options.columns);
  return (values + 8e6) * static_cast<double>(planned.implementations.size() + 1);
}

std::string format_duration(double seconds) {
  return seconds < 120 ? format_fixed(std::ceil(seconds), 0) + " s" : format_fixed(seconds / 60, 0) + " min";
}

}  // namespace

Progress::Progress(std::ostream& stream, bool is_terminal, std::span<const PlannedCase> planned_cases)
    : stream_(stream), is_terminal_(is_terminal), case_count_(planned_cases.size()) {
  for (const PlannedCase& planned : planned_cases) total_cost_ += estimate_cost(planned);
}

void Progress::start(const PlannedCase& planned) {
  ++started_count_;
  const double now = seconds();
  if (is_terminal_ || now - last_shown_ >= seconds_between_lines) {
    clear();
    stream_ << "[" << started_count_ << "/" << case_count_ << "] " << planned.test_case.workload->name << ", "
            << format_count(planned.test_case.size.items) << " items";
    if (completed_cost_ > 0)
      stream_ << ", about " << format_duration(now * ((total_cost_ / completed_cost_) - 1)) << " left";
    stream_ << (is_terminal_ ? "" : "\n") << std::flush;
    last_shown_ = now;
  }
  completed_cost_ += estimate_cost(planned);
}

void Progress::clear() {
  if (is_terminal_) stream_ << "\r\x1B[K" << std::flush;
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace segkit::harness
