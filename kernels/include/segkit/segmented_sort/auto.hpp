// The default variant of `segmented_sort`. docs/algorithms/segmented_sort.md has the details.
//
// With at most 4096 items, it selects all_pairs.hpp, a rank sort in one launch. Otherwise it selects
// length_classes.hpp, which bins the segments by length on the device:
//
//   1. Partition the merge path into tiles (device/merge_path/partition.hpp).
//   2. Each block sorts the small segments of one tile, and lists the others (detail/small_segments.hpp).
//   3. Radix-sort all large segments together (detail/large_segments.hpp).
//   4. Sort each medium segment in one block (detail/medium_segments.hpp).
#pragma once

#include "segkit/segmented_sort/all_pairs.hpp"
#include "segkit/segmented_sort/length_classes.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

struct Auto : DefaultSelector<LengthClasses> {
  template <class P, class Visitor>
  static auto select_variant(const Shape& shape, Visitor visitor) {
    return shape.items <= AllPairs::max_auto_items ? visitor(AllPairs{}) : visitor(LengthClasses{});
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
