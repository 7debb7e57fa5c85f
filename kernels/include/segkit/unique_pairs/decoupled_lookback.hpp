// Each block compacts one tile, and gets its output offset by decoupled look-back
// (device/scan/decoupled_lookback.hpp).
//
// The offset depends on every earlier tile, so each block waits for the slowest earlier load. It is slowest
// where few pairs are kept, because only loads can then keep memory busy.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "segkit/device/scan/decoupled_lookback.hpp"
#include "segkit/unique_pairs/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs {

struct DecoupledLookback : ScanVariant<DecoupledLookBackScan> {
  static constexpr Info info{.name = "decoupled_lookback",
                             .idea = "The textbook single pass: each tile looks back at its predecessors",
                             .reading_order = 20,
                             .reproducible = true,
                             .keeps_order = true};

  static constexpr bool supports(const Shape&) { return true; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs
