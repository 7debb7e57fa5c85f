// Ranges of numbers, such as {"from": "2^10", "to": "2^20", "times": 2} or {"from": 0, "to": 10, "step": 2}.
#pragma once

#include "core/node.hpp"

namespace segkit::harness {

/// Returns the elements of a list, or the single value, with each range replaced by its numbers. The numbers
/// keep the range's location; the caller validates them.
std::vector<Node> expand_ranges(const Node& one_or_more);

}  // namespace segkit::harness
