// Each block scans one share of the merge path, and looks back for the segment that is open at its start
// (passes/single_pass.hpp).
//
// With short segments the look-back ends at the previous tile. With long ones it goes as far as timing takes
// it, so float sums can round differently from run to run.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "segkit/passes/single_pass.hpp"
#include "segkit/scan/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan {

struct DecoupledLookback : RunsJobs<SinglePass> {
  static constexpr Info info{.name = "decoupled_lookback",
                             .idea = "The textbook single pass: each tile looks back at those before it",
                             .reading_order = 20,
                             .reproducible = false,
                             .keeps_order = true};

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan
