// Sorts all large segments together with onesweep radix passes (device/radix/). Each segment has its own
// histograms, and a look-back stops at the segment's first tile.
#pragma once

#include <array>

#include "segkit/device/radix/onesweep.hpp"
#include "segkit/device/radix/scatter.hpp"
#include "segkit/segmented_sort/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

/// A `TileMap` (device/radix/tile_map.hpp) that the device builds. Segments are in no particular order, but
/// each has consecutive tiles.
struct LargeSegmentMap {
  static constexpr bool host_knows_tile_count = false;
  static constexpr int digit_bits = 8;
  static constexpr int bin_count = 1 << digit_bits;

  /// Zeroed before use.
  struct Counters {
    radix::TileCounters tile_counters;
    uint32_t segment_count;
    uint32_t tile_count;
    bool is_canceled;
  };

  int tile_size;
  bool mostly_full;  ///< There are so few segments that the large ones must hold at least half of the items.
  int64_t max_segment_count;
  int64_t max_tile_count;
  int passes_per_histogram;  ///< As many as keep the histograms within 1/16 of the size of the values.
  Counters* counters;
  radix::SortSegment* tile_segments;  ///< The segment of each tile.
  int64_t* histograms;
  Vec128* descriptors;  ///< Indexed by a full tile's first item / `tile_size`, which is unique.

  /// A large segment has more than `max_medium_length` items.
  template <class Value>
  LargeSegmentMap(Arena& arena, const SegmentedSort<Value>& problem, int64_t max_medium_length, int tile_size,
                  Counters* counters)
      : tile_size(tile_size),
        mostly_full(problem.segments <= problem.items / max_medium_length / 2),
        max_segment_count(min(problem.segments, problem.items / (max_medium_length + 1))),
        max_tile_count(max_segment_count > 0 ? problem.items / tile_size + max_segment_count : 0),
        passes_per_histogram(clamp<int64_t>(problem.items * sizeof(Value) / 16 / max(max_segment_count, 1) /
                                                (bin_count * sizeof(*histograms)),
                                            1, sizeof(Value))),
        counters(counters),
        tile_segments(arena.allocate<radix::SortSegment>(max_tile_count)),
        histograms(arena.allocate<int64_t>(max_segment_count * passes_per_histogram * bin_count)),
        descriptors(arena.allocate<Vec128>((max_tile_count - max_segment_count) * bin_count / 2)) {}

  /// Block-wide. Only invalid offsets can exceed the capacity.
  __device__ void add_segment(Range items) const {
    SEGKIT_SHARED(uint32_t, allocated, 2);  // The segment's index, and its first tile.
    const uint32_t count = ceil_div(items.size(), tile_size);
    if (gpu::thread() == 0) allocated[0] = gpu::atomic_add(&counters->segment_count, 1U);
    if (gpu::thread() == 1) allocated[1] = gpu::atomic_add(&counters->tile_count, count);
    __syncthreads();  // `allocated` is written before it is read.
    if (int64_t{allocated[0]} >= max_segment_count || int64_t{allocated[1]} + count > max_tile_count) return;

    const int total_bin_count = passes_per_histogram * bin_count;
    const radix::SortSegment segment{items, allocated[1], allocated[1] + count,
                                     histograms + int64_t{allocated[0]} * total_bin_count,
                                     descriptors + items.begin / tile_size * (bin_count / 2)};
    for (int bin = gpu::thread(); bin < total_bin_count; bin += blockDim.x) segment.histograms[bin] = 0;
    for (uint32_t tile = segment.first_tile + gpu::thread(); tile < segment.end_tile; tile += blockDim.x)
      tile_segments[tile] = segment;
  }

  /// Skips all passes, for invalid offsets. Overlapping segments would invalidate each other's histograms,
  /// and cause out-of-bounds stores.
  __device__ void cancel() const {
    if (gpu::thread() == 0) counters->is_canceled = true;
  }

  bool is_mostly_full() const { return mostly_full; }
  __device__ uint32_t tile_count() const { return counters->is_canceled ? 0 : counters->tile_count; }
  __device__ radix::SortSegment get_segment(uint32_t tile_index) const { return tile_segments[tile_index]; }
  __device__ radix::TileCounters& tile_counters() const { return counters->tile_counters; }
};

template <class Value, bool WithIndices>
class LargeSegmentSorter {
  static constexpr int digit_bits = LargeSegmentMap::digit_bits;
  static constexpr int pass_count = 8 * sizeof(Value) / digit_bits;
  static_assert(pass_count % 2 == 0, "the last pass must write the output");
  // The segment's values are the radix sort's keys, and their indices are its values.
  using Index = std::conditional_t<WithIndices, uint64_t, radix::KeysOnly>;
  /// The smallest tile and its tables fit in the 64 KiB of shared memory that every supported GPU has.
  static constexpr int items_per_thread =
      WithIndices ? 192 / (sizeof(Value) + sizeof(Index)) : 128 / sizeof(Value);
  using Tile = radix::Tile<Value, Index, radix::min_block_threads, items_per_thread>;

 public:
  LargeSegmentSorter(Arena& arena, const SegmentedSort<Value>& problem, int64_t max_medium_length,
                     LargeSegmentMap::Counters* counters)
      : offset_policy_(arena, problem, max_medium_length,
                       radix::select_tile_size<Tile>(problem.items, digit_bits, /*uses_look_back=*/true),
                       counters),
        alternate_values_(arena.allocate<Value>(has_kernels() ? problem.items : 0)),
        alternate_indices_(arena.allocate<int64_t>(has_kernels() && WithIndices ? problem.items : 0)) {}

  const LargeSegmentMap& tile_map() const { return offset_policy_.tile_map(); }
  /// Whether the input is long enough to contain a large segment.
  bool has_kernels() const { return tile_map().max_tile_count > 0; }

  /// The first launch overlaps the previous kernel, which builds the tile map. No later kernel starts before
  /// that one has finished.
  Status launch(const SegmentedSort<Value>& problem, Stream stream) const {
    std::array<radix::Pass, pass_count> passes{};
    for (int index = 0; index < pass_count; ++index) passes[index] = make_pass(problem, index);
    const int passes_per_histogram = tile_map().passes_per_histogram;
    for (int index = 0; index < pass_count && has_kernels(); ++index) {
      if (index % passes_per_histogram == 0) {
        SEGKIT_TRY(offset_policy_.template launch_setup<Value>(
            std::span(passes).subspan(index, min(passes_per_histogram, pass_count - index)), stream));
      }
      SEGKIT_TRY(radix::launch_scatter<Tile>(passes[index], offset_policy_, stream));
    }
    return {};
  }

 private:
  radix::Pass make_pass(const SegmentedSort<Value>& problem, int index) const {
    const AnyIntArray values[] = {AnyIntArray::from_pointer(alternate_values_),
                                  AnyIntArray::from_pointer(problem.out_values)};
    const AnyIntArray indices[] = {AnyIntArray::from_pointer(alternate_indices_),
                                   AnyIntArray::from_pointer(problem.indices.value_or(nullptr))};
    radix::Pass pass{.index = index,
                     .item_count = problem.items,
                     .digit = {index * digit_bits, digit_bits, 8 * sizeof(Value) - 1},
                     .max_key = UINT64_MAX,
                     .keys = index == 0 ? AnyIntArray::from_pointer(problem.values) : values[1 - index % 2],
                     .values = index == 0 ? AnyIntArray() : indices[1 - index % 2],
                     .out_keys = values[index % 2],
                     .out_values = indices[index % 2],
                     .dropped_bits = 0};
    if (problem.descending) pass.digit.set_descending<Value>();
    return pass;
  }

  radix::LookBackOffsets<LargeSegmentMap> offset_policy_;
  Value* alternate_values_;
  int64_t* alternate_indices_;
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
