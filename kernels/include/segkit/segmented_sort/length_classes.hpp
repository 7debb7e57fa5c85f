// Bins the segments by length on the device, and sorts each bin with its own algorithm. For 4-byte values
// without indices, on sm_90:
//
//   Small, up to 512 items:  a few lanes, with a sorting network in registers (detail/small_segments.hpp).
//   Medium, up to 32768:     one block, with the same network (detail/medium_segments.hpp).
//   Large:                   all blocks, with the radix passes of `sort_by_key` (detail/large_segments.hpp).
//
// The host does not know which bins are occupied, so it enqueues the kernels of all. Those without work exit
// at once, but their launches matter on small inputs.
//
// See Hou, Liu, Wang and Feng, "Fast Segmented Sort on GPUs", 2017.
#pragma once

#include "segkit/device/merge_path/partition.hpp"
#include "segkit/segmented_sort/detail/medium_segments.hpp"
#include "segkit/segmented_sort/detail/small_segments.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

struct LengthClasses {
  static constexpr Info info{
      .name = "length_classes",
      .idea = "Bin by length: networks for small and medium segments, radix passes for large",
      .reading_order = 20,
      .reproducible = true,
      .keeps_order = true};
  static constexpr bool finds_faults = true;
  static constexpr BlockShape default_block{128, 24};
  static constexpr std::array<BlockShape, 3> tunings{{{128, 16}, {256, 16}, {256, 24}}};

  template <class Value, bool WithIndices, BlockShape Block>
  class Pipeline {
    using Codec = KeyCodec<Value, WithIndices>;
    using Bins = LengthBins<typename Codec::Key>;

    struct Counters {
      uint32_t medium_list_sizes[Bins::max_medium_bin_count];
      LargeSegmentMap::Counters large;
    };

   public:
    Pipeline(Arena& arena, const SegmentedSort<Value>& problem)
        : problem_(problem),
          path_{problem.offsets, problem.segments, problem.items, /*segment_weight=*/1,
                SmallSegmentSorter<Codec, Block.threads, Block.items_per_thread>::tile_size},
          coordinates_(arena.allocate<Coordinate>(path_.tile_count + 1)),
          counters_(arena.allocate<Counters>(1)),
          medium_lists_(arena, count_medium_bins<Codec>(), problem.items / Bins::max_small_length,
                        counters_->medium_list_sizes),
          large_sorter_(arena, problem, int64_t{Bins::max_small_length} << medium_lists_.list_count,
                        &counters_->large) {}

    Status launch(Stream stream) const {
      const Codec codec{problem_.values, problem_.out_values, problem_.indices.value_or(nullptr),
                        problem_.descending};
      SEGKIT_TRY(clear_fault(problem_.fault, stream));
      SEGKIT_TRY(launch_partition(path_, coordinates_, stream));
      SEGKIT_TRY(launch_clear(counters_, 1, stream, /*programmatic_launch=*/true));
      SEGKIT_TRY(gpu::launch<sort_small_segments_kernel<Codec, Block.threads, Block.items_per_thread>>(
          {path_.tile_count, Block.threads, /*programmatic_launch=*/true}, stream, codec, path_, coordinates_,
          medium_lists_, large_sorter_.tile_map(), problem_.fault));
      SEGKIT_TRY(large_sorter_.launch(problem_, stream));
      return launch_medium_sorts(codec, problem_.items, medium_lists_,
                                 /*lists_are_complete=*/large_sorter_.has_kernels(), stream);
    }

   private:
    const SegmentedSort<Value>& problem_;
    MergePathPartition path_;
    Coordinate* coordinates_;
    Counters* counters_;
    MediumSegmentLists medium_lists_;
    LargeSegmentSorter<Value, WithIndices> large_sorter_;
  };

  static constexpr bool supports(const Shape&) { return true; }

  template <BlockShape Block = default_block, class Value>
  static size_t workspace_bytes(const SegmentedSort<Value>& problem) {
    return problem.indices ? Arena::get_required_bytes<Pipeline<Value, true, Block>>(problem)
                           : Arena::get_required_bytes<Pipeline<Value, false, Block>>(problem);
  }

  template <BlockShape Block = default_block, class Value>
  static Status launch(const SegmentedSort<Value>& problem, Arena& arena, Stream stream) {
    return problem.indices ? Pipeline<Value, true, Block>(arena, problem).launch(stream)
                           : Pipeline<Value, false, Block>(arena, problem).launch(stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
