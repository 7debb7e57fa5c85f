#include "config/tunings.hpp"

#include <algorithm>
#include <format>

namespace segkit::harness {

std::string format_tuning(BlockShape tuning) {
  return std::format("{}x{}", tuning.threads, tuning.items_per_thread);
}

void require_tunings(const Node& node, std::span<const Variant> built) {
  if (std::ranges::any_of(built, [](const Variant& variant) { return !variant.tunings.empty(); })) return;
  node.fail(
      "this build has no tunings; put SEGKIT_TUNINGS=1 before scripts/segkit, or pass CMake "
      "-DSEGKIT_TUNINGS=ON");
}

std::vector<const Variant*> read_tunings(const Node& names, std::span<const Variant* const> variants) {
  std::vector<const Variant*> tunings;
  std::vector<std::string> known{"all"};
  for (const Variant* variant : variants) {
    for (const Variant& tuned : variant->tunings) {
      tunings.push_back(&tuned);
      if (!std::ranges::contains(known, format_tuning(tuned.tuning)))
        known.push_back(format_tuning(tuned.tuning));
    }
  }
  if (tunings.empty()) names.fail("none of the chosen variants lists a tuning; `list` shows which do");

  const std::vector<std::string_view> choices(known.begin(), known.end());
  std::vector<std::string_view> requested;
  for (const Node& name : names.one_or_more())
    requested.push_back(choices[name.get_choice("tuning", choices)]);
  if (!find_name("all", requested)) {
    std::erase_if(tunings,
                  [&](const Variant* tuned) { return !find_name(format_tuning(tuned->tuning), requested); });
  }
  return tunings;
}

}  // namespace segkit::harness
