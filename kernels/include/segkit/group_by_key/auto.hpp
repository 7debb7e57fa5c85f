// The default variant of `group_by_key`. docs/algorithms/group_by_key.md has the details.
//
// With at most 4096 items and at least 512 keys, it selects sort_then_search.hpp, which has fewer launches
// than two radix passes. Otherwise it selects shrinking_keys.hpp, which suits any skew:
//
//   1. For each digit of up to 9 key bits:
//      a. Count the digits of each tile, and scan the counts (device/radix/upsweep.hpp).
//      b. Refine the group offsets by this digit.
//      c. Scatter the records or their indices, and the remaining key bits (device/radix/scatter.hpp).
//   2. Permute the records once, unless they were sorted directly (device/permute.hpp).
#pragma once

#include "segkit/group_by_key/shrinking_keys.hpp"
#include "segkit/group_by_key/sort_then_search.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::group_by_key {

struct Auto : DefaultSelector<ShrinkingKeys> {
  template <class P, class Visitor>
  static auto select_variant(const Shape& shape, Visitor visitor) {
    const bool is_single_pass = shape.num_keys < radix::max_bin_count;
    return shape.items <= sort_by_key::AllPairs::max_auto_items && !is_single_pass ? visitor(SortThenSearch{})
                                                                                   : visitor(ShrinkingKeys{});
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::group_by_key
