// A single pass in which a tile with few outputs buffers them in registers, and looks back one tile later
// (device/scan/deferred_lookback.hpp).
//
// Loads do not stall on the look-back if most pairs are duplicates.
#pragma once

#include "segkit/device/scan/deferred_lookback.hpp"
#include "segkit/unique_pairs/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs {

struct DeferredLookback : ScanVariant<DeferredLookBackScan> {
  static constexpr Info info{
      .name = "deferred_lookback",
      .idea = "A single pass with a two-level look-back, deferred where the outputs fit",
      .reading_order = 30,
      .reproducible = true,
      .keeps_order = true};

  static constexpr bool supports(const Shape&) { return true; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::unique_pairs
