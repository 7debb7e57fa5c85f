// `std::ranges::to<std::vector>`, which GCC 13 lacks.
#pragma once

#include <ranges>
#include <vector>

namespace segkit::harness {

template <std::ranges::common_range Range>
std::vector<std::ranges::range_value_t<Range>> to_vector(const Range& range) {
  return {range.begin(), range.end()};
}

}  // namespace segkit::harness
