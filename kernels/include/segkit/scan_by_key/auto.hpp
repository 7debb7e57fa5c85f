// The default variant of `scan_by_key` is always deferred_lookback.hpp, whose time does not depend on the run
// lengths. docs/algorithms/scan_by_key.md has the details.
//
//   1. Clear the tile counter and the look-back state (device/lookback/tile_scheduler.hpp).
//   2. Persistent blocks loop over the tiles (device/scan/deferred_lookback.hpp). detail/policy.hpp defines
//      the work on each tile:
//      a. Load its keys and values, flag the run tails, and scan with no carry-in (block/segmented_scan.hpp).
//      b. Publish its carry-out. Store the items after its leading run, which need no carry-in
//         (device/scan/scanned_outputs.hpp).
//      c. One tile later, look back for its carry-in (device/lookback/hierarchical.hpp), and store the
//         leading run from registers.
#pragma once

#include "segkit/scan_by_key/deferred_lookback.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key {

struct Auto : DefaultSelector<DeferredLookback> {};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key
