// A progress line with the estimated remaining time of a sweep.
#pragma once

#include <chrono>
#include <ostream>

#include "run/plan.hpp"

namespace segkit::harness {

class Progress {
 public:
  /// A terminal's line is updated in place. Other streams get a new line every few seconds.
  Progress(std::ostream& stream, bool is_terminal, std::span<const PlannedCase> planned_cases);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void start(const PlannedCase& planned);
  /// Erases the line, before other output.
  void clear();
  [[nodiscard]] double seconds() const;

 private:
  std::ostream& stream_;
  bool is_terminal_;
  size_t case_count_;
  size_t started_count_ = 0;
  double total_cost_ = 0;
  double completed_cost_ = 0;
  double last_shown_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace segkit::harness
