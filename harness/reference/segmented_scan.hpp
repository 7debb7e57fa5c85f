// The reference of the scans, for segments that are given by offsets or by keys.
#pragma once

#include "model/expected.hpp"
#include "model/input.hpp"
#include "reference/head_flags.hpp"

namespace segkit::harness {

/// Scans the items in [first, last). The other items are copied to `expected`.
void compute_scan(const Input& input, const HeadFlags& heads, int64_t first, int64_t last,
                  Expected& expected);

}  // namespace segkit::harness
