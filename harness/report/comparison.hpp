// Compares two sets of results, for `compare`.
#pragma once

#include "report/merge.hpp"

namespace segkit::harness {

/// In the order of the report.
enum class Change : uint8_t {
  newly_failing,
  slower,
  faster,
  counters_changed,
  fixed,
  still_failing,
  input_changed,
  removed,
  added,
  none
};

/// One implementation on one case, in the old and the new results.
struct Pair {
  struct Side {
    const CaseResults* case_results = nullptr;  ///< Null if the side lacks the case.
    const Entry* entry = nullptr;               ///< Null if the side lacks the implementation.

    [[nodiscard]] bool ran() const { return entry != nullptr && entry->row.state() != State::skipped; }
    [[nodiscard]] bool failed() const { return ran() && !entry->row.should_be_timed(); }
  };

  Side before;
  Side after;
  Change change = Change::none;
  std::optional<double> slowdown = {};  ///< Above 1 is slower. Empty unless both sides have a speed.
  double noise = 0;
  std::string counters_changed = {};  ///< "blocks 8 -> 16", on the emulator.

  [[nodiscard]] const Row& row() const { return (after.entry != nullptr ? after : before).entry->row; }
};

class Comparison {
 public:
  enum class Measure : uint8_t { times, efficiencies, counters, check_results };

  /// A change in speed counts if it exceeds both the noise and `threshold`, a fraction. `before` and `after`
  /// must outlive the comparison.
  Comparison(const DeviceResults& before, const DeviceResults& after, double threshold);

  /// Counts the pairs that ran on both sides with the same input.
  [[nodiscard]] size_t count_compared() const;
  /// Counts the variants with `change`. Baselines are excluded, because they cannot fail a comparison.
  [[nodiscard]] size_t count_variants(Change change) const;
  [[nodiscard]] bool fails() const {
    return count_variants(Change::newly_failing) + count_variants(Change::slower) > 0;
  }

  const DeviceResults& before;
  const DeviceResults& after;
  double threshold;
  Measure measure;
  std::vector<Pair> pairs;

 private:
  void add_pairs(const CaseResults* old_case, const CaseResults* new_case);
  Change classify(Pair& pair) const;
};

std::string format_comparison_report(const Comparison& comparison);

}  // namespace segkit::harness
