// One thread per segment: the sequential algorithm, run once for each segment. It is a bottom-up merge sort,
// which is stable and needs no stack. An insertion sort would be shorter, but quadratic.
//
// It suits segments of a few items, where threads need no coordination. It is slow on all others: each
// doubling of the length adds a pass through global memory, no access is coalesced, and a warp runs as long
// as its longest segment. A single huge segment leaves the whole GPU waiting for one thread.
#pragma once

#include "segkit/segmented_sort/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

/// Values and, if requested, their input indices.
template <class Value>
struct SortBuffer {
  Value* values;
  int64_t* indices;  ///< May be null.

  __device__ void copy_item(int64_t index, const SortBuffer& source, int64_t source_index) const {
    values[index] = source.values[source_index];
    if (indices != nullptr) indices[index] = source.indices[source_index];
  }
};

/// Merges the sorted runs [items.begin, middle) and [middle, items.end). A tie takes the left item, for
/// stability.
template <class Value>
__device__ void merge_runs(SortBuffer<Value> source, SortBuffer<Value> destination, Range items,
                           int64_t middle, bool descending) {
  int64_t left = items.begin;
  int64_t right = middle;
  for (int64_t index = items.begin; index < items.end; ++index) {
    const bool takes_right =
        left == middle ||
        (right < items.end && precedes(source.values[right], source.values[left], descending));
    destination.copy_item(index, source, takes_right ? right++ : left++);
  }
}

/// Copies the input to the output. Items outside the segments need nothing more.
template <class Value>
__global__ void copy_input_kernel(const Value* values, int64_t item_count, SortBuffer<Value> output) {
  const int64_t item = gpu::grid_thread();
  if (item >= item_count) return;
  output.values[item] = values[item];
  if (output.indices != nullptr) output.indices[item] = item;
}

template <class Value>
__global__ void merge_sort_kernel(SegmentedSort<Value> problem, SortBuffer<Value> output,
                                  SortBuffer<Value> alternate_buffer) {
  const int64_t segment = gpu::grid_thread();
  if (segment >= problem.segments) return;

  const Range items = problem.offsets.get_segment_range(segment, problem.items);
  bool is_in_alternate = false;
  for (int64_t run_length = 1; run_length < items.size(); run_length *= 2) {
    for (int64_t begin = items.begin; begin < items.end; begin += 2 * run_length) {
      const Range runs{begin, min(begin + 2 * run_length, items.end)};
      merge_runs(is_in_alternate ? alternate_buffer : output, is_in_alternate ? output : alternate_buffer,
                 runs, min(begin + run_length, items.end), problem.descending);
    }
    is_in_alternate = !is_in_alternate;
  }
  if (!is_in_alternate) return;
  for (int64_t item = items.begin; item < items.end; ++item) output.copy_item(item, alternate_buffer, item);
}

struct ThreadPerSegment {
  static constexpr Info info{.name = "thread_per_segment",
                             .idea = "Each thread merge-sorts one segment",
                             .reading_order = 10,
                             .reproducible = true,
                             .keeps_order = true,
                             .longest_practical_segment = 1 << 17};
  static constexpr int block_threads = 256;

  template <class Value>
  struct Scratch {
    SortBuffer<Value> alternate_buffer;

    Scratch(Arena& arena, const SegmentedSort<Value>& problem)
        : alternate_buffer{arena.allocate<Value>(problem.items),
                           problem.indices ? arena.allocate<int64_t>(problem.items) : nullptr} {}
  };

  static constexpr bool supports(const Shape&) { return true; }

  template <class Value>
  static size_t workspace_bytes(const SegmentedSort<Value>& problem) {
    return Arena::get_required_bytes<Scratch<Value>>(problem);
  }

  template <class Value>
  static Status launch(const SegmentedSort<Value>& problem, Arena& arena, Stream stream) {
    const SortBuffer<Value> output{problem.out_values, problem.indices.value_or(nullptr)};
    SEGKIT_TRY(gpu::launch<copy_input_kernel<Value>>({ceil_div(problem.items, block_threads), block_threads},
                                                     stream, problem.values, problem.items, output));
    return gpu::launch<merge_sort_kernel<Value>>({ceil_div(problem.segments, block_threads), block_threads},
                                                 stream, problem, output,
                                                 Scratch<Value>(arena, problem).alternate_buffer);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
