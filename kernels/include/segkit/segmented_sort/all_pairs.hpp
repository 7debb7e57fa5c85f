// A rank sort: one warp per item finds the item's segment, and counts the items in it that precede the item.
//
// It compares all pairs within a segment. On a few thousand items that is faster than the several launches of
// length_classes.hpp, unless thousands of them are in one segment.
#pragma once

#include "segkit/segmented_sort/common/problem.hpp"
#include "segkit/warp/rank.hpp"
#include "segkit/warp/search.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

template <class Value>
__global__ void rank_sort_kernel(SegmentedSort<Value> problem, int64_t* indices) {
  const int item = gpu::grid_thread() / warp_size;
  if (item >= problem.items) return;
  const Value value = problem.values[item];
  const int64_t next_segment = warp_partition_point(
      {1, problem.segments}, [&](int64_t segment) { return problem.offsets[segment] <= item; });
  Range segment_range =
      problem.segments > 0 ? problem.offsets.get_segment_range(next_segment - 1, problem.items) : Range{};
  if (!segment_range.contains(item))
    segment_range = {item, item};  // An item outside all segments does not move.

  const auto load_value = [&](int index) { return problem.values[index]; };
  const auto less = [&](Value a, Value b) { return precedes(a, b, problem.descending); };
  const int64_t destination =
      segment_range.begin +
      warp_stable_rank</*Unroll=*/4>(item, segment_range.begin, segment_range.end, load_value, less);
  if (gpu::lane() != 0) return;
  problem.out_values[destination] = value;
  if (indices != nullptr) indices[destination] = item;
}

struct AllPairs {
  static constexpr Info info{
      .name = "all_pairs",
      .idea = "A rank sort: a warp per item counts the items of its segment that precede it",
      .reading_order = 5,
      .reproducible = true,
      .keeps_order = true};
  static constexpr int block_threads = 256;
  /// `auto` selects this variant up to this item count.
  static constexpr int64_t max_auto_items = 4096;

  static constexpr bool supports(const Shape& shape) { return shape.items <= 4 * max_auto_items; }

  template <class Value>
  static size_t workspace_bytes(const SegmentedSort<Value>&) {
    return 0;
  }

  template <class Value>
  static Status launch(const SegmentedSort<Value>& problem, Arena&, Stream stream) {
    return gpu::launch<rank_sort_kernel<Value>>(
        {ceil_div(problem.items * warp_size, block_threads), block_threads}, stream, problem,
        problem.indices.value_or(nullptr));
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
