// The default variant of `scan` is always deferred_lookback.hpp, which balances any segment lengths on the
// device. docs/algorithms/scan.md has the details.
//
//   1. Partition the merge path of items and segment ends into equal tiles
//      (device/merge_path/partition.hpp). With at most 20 tiles per SM or at most 1024 segments, each
//      block searches for its own tile instead.
//   2. Clear the tile counter and the look-back state (device/lookback/tile_scheduler.hpp).
//   3. Persistent blocks loop over the tiles (device/scan/deferred_lookback.hpp). detail/policy.hpp defines
//      the work on each tile:
//      a. Load its items and offsets, and scan it with no carry-in (block/segmented_scan.hpp).
//      b. Publish its carry-out. Store the items after its leading segment, which need no carry-in
//         (device/scan/scanned_outputs.hpp).
//      c. One tile later, look back for its carry-in (device/lookback/hierarchical.hpp), and store the
//         leading segment from registers. The last tile of each group of 32 looks back immediately, because
//         later groups wait for its prefix. So does the last tile of the input, which has no next tile.
#pragma once

#include "segkit/scan/deferred_lookback.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan {

struct Auto : DefaultSelector<DeferredLookback> {};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan
