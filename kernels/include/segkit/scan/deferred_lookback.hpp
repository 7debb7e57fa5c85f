// A single pass over tiles of the merge path, with a deferred two-level look-back
// (device/scan/deferred_lookback.hpp).
//
// Only the items before a tile's first segment end need a carry-in. They are buffered in registers, so loads
// do not stall on the look-back. Float results are deterministic. Its overhead is the merge-path partition.
#pragma once

#include "segkit/device/scan/deferred_lookback.hpp"
#include "segkit/scan/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan {

struct DeferredLookback : ScanVariant<DeferredLookBackScan> {
  static constexpr Info info{.name = "deferred_lookback",
                             .idea = "A single pass with a two-level look-back, deferred by one tile",
                             .reading_order = 30,
                             .reproducible = true,
                             .keeps_order = true};

  static constexpr bool supports(const Shape&) { return true; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan
