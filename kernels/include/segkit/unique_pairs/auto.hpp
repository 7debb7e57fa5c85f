// The default variant of `unique_pairs` is always deferred_lookback.hpp, which adapts to the run lengths on
// the device. docs/algorithms/unique_pairs.md has the details.
//
//   1. Clear the tile counter and the look-back state (device/lookback/tile_scheduler.hpp).
//   2. Persistent blocks loop over the tiles (device/scan/deferred_lookback.hpp). detail/policy.hpp defines
//      the work on each tile:
//      a. Load its pairs, flag the run tails, and rank the flags (block/compact.hpp).
//      b. Publish its output count, and buffer its outputs in registers if they fit.
//      c. Look back for its output offset (device/lookback/hierarchical.hpp). If the outputs are buffered,
//         this happens one tile later.
//      d. Store the outputs (device/scan/compacted_outputs.hpp).
#pragma once

#include "segkit/unique_pairs/deferred_lookback.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs {

struct Auto : DefaultSelector<DeferredLookback> {};

}  // namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs
