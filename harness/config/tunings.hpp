// Selects the alternative tunings of variants by name.
#pragma once

#include "core/node.hpp"
#include "segkit/variant.hpp"

namespace segkit::harness {

/// "256x24": threads, and items per thread.
std::string format_tuning(BlockShape tuning);

/// Throws if no variant in `built` has tunings, with the build option that adds them.
void require_tunings(const Node& node, std::span<const Variant> built);

/// Returns the tunings of `variants` that `names` selects: "all", or names that each match at least one.
std::vector<const Variant*> read_tunings(const Node& names, std::span<const Variant* const> variants);

}  // namespace segkit::harness
