// The default variant of `sort_by_key`. docs/algorithms/sort_by_key.md has the details.
//
// With at most 4096 items, it selects all_pairs.hpp, a rank sort in two launches. Otherwise it selects
// one_sweep.hpp, whose time does not depend on the order of the keys:
//
//   1. Count the digits of all passes in one read of the keys (device/radix/histogram.hpp).
//   2. For each digit of up to 9 bits, rank and sort each tile, look back for its bin offsets
//      (device/radix/onesweep.hpp), and scatter it (device/radix/scatter.hpp).
//   3. Permute the records once, unless they were sorted directly (device/permute.hpp).
#pragma once

#include "segkit/sort_by_key/all_pairs.hpp"
#include "segkit/sort_by_key/one_sweep.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::sort_by_key {

struct Auto : DefaultSelector<OneSweep> {
  template <class P, class Visitor>
  static auto select_variant(const Shape& shape, Visitor visitor) {
    return shape.items <= AllPairs::max_auto_items ? visitor(AllPairs{}) : visitor(OneSweep{});
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::sort_by_key
