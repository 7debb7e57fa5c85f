#include "report/comparison.hpp"

#include <algorithm>
#include <format>

namespace segkit::harness {
namespace {

using Measure = Comparison::Measure;

Measure select_measure(const DeviceResults& before, const DeviceResults& after) {
  if (before.emulated != after.emulated) return Measure::check_results;
  if (before.emulated) return Measure::counters;
  return before.gpu == after.gpu ? Measure::times : Measure::efficiencies;
}

/// The ratio of a new time to an old time, and its noise.
struct TimeRatio {
  double slowdown;
  double noise;
};

std::optional<TimeRatio> compute_time_ratio(const Entry* before, const Entry* after) {
  if (before == nullptr || after == nullptr || !before->time || !after->time) return {};
  return TimeRatio{after->time->microseconds / before->time->microseconds,
                   combine_noise(*before->time, *after->time) + get_noise_between_runs(*before->time)};
}

std::optional<TimeRatio> compute_slowdown(const Pair& pair, Measure measure) {
  const auto time_ratio = compute_time_ratio(pair.before.entry, pair.after.entry);
  const auto floor = compute_time_ratio(pair.before.case_results->find_fastest(Role::floor),
                                        pair.after.case_results->find_fastest(Role::floor));
  if (!time_ratio || !floor) return measure == Measure::times ? time_ratio : std::nullopt;
  if (measure == Measure::efficiencies)
    return TimeRatio{time_ratio->slowdown / floor->slowdown, std::hypot(time_ratio->noise, floor->noise)};
  // If the floor moved in the same direction, that much is attributed to another device of the same model.
  const double device_ratio = time_ratio->slowdown > 1 ? floor->slowdown : 1 / floor->slowdown;
  return TimeRatio{time_ratio->slowdown,
                   time_ratio->noise + std::clamp(device_ratio - 1, 0.0, spread_between_devices)};
}

std::string format_counter_changes(const Emulator::Counters& before, const Emulator::Counters& after,
                                   double threshold) {
  std::string text;
  for (const CounterField& field : counter_fields) {
    const int64_t from = before.*field.count;
    const int64_t to = after.*field.count;
    if (static_cast<double>(std::abs(to - from)) <= threshold * static_cast<double>(from)) continue;
    text.append(text.empty() ? "" : ", ").append(field.name);
    text += std::format(" {} -> {}", from, to);
  }
  return text;
}

}  // namespace

Comparison::Comparison(const DeviceResults& before, const DeviceResults& after, double threshold)
    : before(before), after(after), threshold(threshold), measure(select_measure(before, after)) {
  std::map<std::string, const CaseResults*> unmatched;
  for (const CaseResults& case_results : before.cases)
    unmatched[case_results.case_row().case_name()] = &case_results;
  for (const CaseResults& case_results : after.cases) {
    const auto match = unmatched.extract(case_results.case_row().case_name());
    add_pairs(match ? match.mapped() : nullptr, &case_results);
  }
  for (const CaseResults& case_results : before.cases) {
    if (unmatched.contains(case_results.case_row().case_name())) add_pairs(&case_results, nullptr);
  }
}

void Comparison::add_pairs(const CaseResults* old_case, const CaseResults* new_case) {
  const auto side = [](const CaseResults* case_results, const std::string& implementation) {
    return Pair::Side{case_results, case_results == nullptr ? nullptr : case_results->find(implementation)};
  };
  for (const CaseResults* case_results : {new_case, old_case}) {
    if (case_results == nullptr) continue;
    for (const Entry& entry : case_results->entries()) {
      Pair pair{side(old_case, entry.row.variant), side(new_case, entry.row.variant)};
      const bool was_added = &pair.row() != &entry.row;
      if (was_added || entry.row.role == Role::floor) continue;
      pair.change = classify(pair);
      pairs.push_back(pair);
    }
  }
}

Change Comparison::classify(Pair& pair) const {
  if (pair.after.failed()) return pair.before.failed() ? Change::still_failing : Change::newly_failing;
  if (!pair.after.ran()) return pair.before.ran() ? Change::removed : Change::none;
  if (!pair.before.ran()) return Change::added;
  if (pair.before.failed()) return Change::fixed;
  if (measure == Measure::check_results) return Change::none;

  const Row& old_row = pair.before.entry->row;
  if (!old_row.has_same_input(pair.row())) return Change::input_changed;
  if (measure == Measure::counters) {
    pair.counters_changed = format_counter_changes(*old_row.counters, *pair.row().counters, threshold);
    return pair.counters_changed.empty() ? Change::none : Change::counters_changed;
  }
  const std::optional<TimeRatio> ratio = compute_slowdown(pair, measure);
  if (!ratio) return Change::none;
  pair.slowdown = ratio->slowdown;
  pair.noise = ratio->noise;
  if (!exceeds(ratio->slowdown, std::max(ratio->noise, threshold))) return Change::none;
  return ratio->slowdown > 1 ? Change::slower : Change::faster;
}

size_t Comparison::count_compared() const {
  return std::ranges::count_if(pairs, [](const Pair& pair) {
    return pair.before.ran() && pair.after.ran() && pair.change != Change::input_changed;
  });
}

size_t Comparison::count_variants(Change change) const {
  return std::ranges::count_if(
      pairs, [&](const Pair& pair) { return pair.change == change && pair.row().role == Role::variant; });
}

}  // namespace segkit::harness
