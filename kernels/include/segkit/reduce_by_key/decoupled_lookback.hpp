// Each block reduces the runs of one tile, and gets its output offset and carry-in by decoupled look-back
// (device/scan/decoupled_lookback.hpp).
//
// The offset depends on every earlier tile, so each block waits for the slowest earlier load. It is slowest
// on long runs, where there is little to store and only loads can keep memory busy. Float sums can differ
// between runs.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "segkit/device/scan/decoupled_lookback.hpp"
#include "segkit/reduce_by_key/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce_by_key {

struct DecoupledLookback : ScanVariant<DecoupledLookBackScan> {
  static constexpr Info info{.name = "decoupled_lookback",
                             .idea = "The textbook single pass: each tile looks back at its predecessors",
                             .reading_order = 20,
                             .reproducible = false,
                             .keeps_order = true};

  static constexpr bool supports(const Shape& shape) { return is_plain(shape) && !shape.sort; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce_by_key
