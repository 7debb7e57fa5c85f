// Each block scans one tile, and gets its carry-in by decoupled look-back
// (device/scan/decoupled_lookback.hpp).
//
// With short runs the look-back ends at the previous tile. With long ones its distance depends on timing, so
// float sums can differ between runs.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "segkit/device/scan/decoupled_lookback.hpp"
#include "segkit/scan_by_key/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key {

struct DecoupledLookback : ScanVariant<DecoupledLookBackScan> {
  static constexpr Info info{.name = "decoupled_lookback",
                             .idea = "The textbook single pass: each tile looks back at its predecessors",
                             .reading_order = 20,
                             .reproducible = false,
                             .keeps_order = true};

  static constexpr bool supports(const Shape&) { return true; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key
