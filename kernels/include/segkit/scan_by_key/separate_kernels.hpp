// Reduce-then-scan: reduce the tiles, scan their aggregates, and scan the tiles again with those prefixes
// (device/scan/reduce_then_scan.hpp).
//
// No block waits for another. Its cost is reading the keys and the values twice: five words per item instead
// of three.
//
// See Dotsenko and others, "Fast Scan Algorithms on Graphics Processors", 2008.
#pragma once

#include "segkit/device/scan/reduce_then_scan.hpp"
#include "segkit/scan_by_key/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key {

struct SeparateKernels : ScanVariant<ReduceThenScan> {
  static constexpr Info info{.name = "separate_kernels",
                             .idea = "Reduce the tiles, scan their aggregates, scan the tiles",
                             .reading_order = 10,
                             .reproducible = true,
                             .keeps_order = true};

  static constexpr bool supports(const Shape&) { return true; }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key
