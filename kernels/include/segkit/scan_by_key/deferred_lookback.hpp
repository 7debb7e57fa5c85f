// A single pass with a look-back in two levels (passes/deferred_pass.hpp).
//
// Only the rows of a tile's first run need anything from earlier tiles. They are parked, so loads never stop
// for a look-back. Its floats are the same bits on every run.
#pragma once

#include "segkit/passes/deferred_pass.hpp"
#include "segkit/scan_by_key/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key {

struct DeferredLookback : RunsJobs<DeferredPass> {
  static constexpr Info info{.name = "deferred_lookback",
                             .idea = "A single pass with a two-level look-back, put off where it can be",
                             .reading_order = 30,
                             .reproducible = true,
                             .keeps_order = true};

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key
