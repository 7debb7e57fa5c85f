// Each block processes the segments that end in one tile of the merge path
// (device/merge_path/merge_path.hpp). It bins them by length, and sorts the small ones in shared memory one
// bin at a time, so that all lanes of a warp run the same network. Medium and large segments are only listed,
// for later kernels.
#pragma once

#include "segkit/block/bitonic_sort.hpp"
#include "segkit/device/merge_path/merge_path.hpp"
#include "segkit/segmented_sort/detail/key_codec.hpp"
#include "segkit/segmented_sort/detail/large_segments.hpp"
#include "segkit/segmented_sort/detail/length_bins.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

template <class Codec, int BlockThreads, int ItemsPerThread>
class SmallSegmentSorter {
  using Key = typename Codec::Key;
  using Bins = LengthBins<Key>;
  static constexpr int first_bin = 2;  ///< For lengths 2 to 4. Shorter segments are already sorted.
  static constexpr int no_bin = 0;

 public:
  static constexpr int tile_size = BlockThreads * ItemsPerThread * sizeof(int32_t) / sizeof(Key);
  /// The tile's first segment may start in the previous tile.
  static constexpr int max_item_count = tile_size + Bins::max_small_length;
  static_assert(max_item_count <= Codec::index_limit);
  static_assert(tile_size <= 8 * warp_size * Bins::medium_items_per_thread,
                "only the first segment of a tile may be large");

 private:
  struct Entry {
    uint16_t begin;
    uint16_t length;
  };

  /// The lists of the small bins are concatenated. A segment takes its length plus one diagonals, which
  /// bounds the segments of a bin per tile.
  __host__ __device__ static constexpr int get_list_begin(int bin) {
    int begin = 0;
    for (int lower = first_bin; lower < bin; ++lower)
      begin += tile_size / (lower == first_bin ? 3 : (1 << lower) / 2 + 2) + 2;
    return begin;
  }

 public:
  struct Storage {
    Key keys[to_padded_index<Key>(max_item_count)];
    Entry entries[get_list_begin(Bins::first_medium_bin)];
    uint32_t list_sizes[Bins::first_medium_bin];
    int list_begins[Bins::first_medium_bin + 1];
  };

  /// `items` covers all small segments that end in the tile.
  __device__ SmallSegmentSorter(Storage& storage, Range items) : storage_(storage), items_(items) {
    if (gpu::thread() < Bins::first_medium_bin) storage_.list_sizes[gpu::thread()] = 0;
    if (gpu::thread() <= Bins::first_medium_bin)
      storage_.list_begins[gpu::thread()] = get_list_begin(gpu::thread());
    __syncthreads();  // The lists are initialized before the first atomic.
  }

  /// Warp-wide, with one `segment` per lane: appends it to the list of its bin. Returns whether this block
  /// must store it.
  __device__ bool bin_segment(Range segment, const MediumSegmentLists& medium_lists) const {
    const bool is_in_range = items_.begin <= segment.begin && segment.end <= items_.end;
    const int64_t length = segment.size();
    if (gpu::ballot(length > 1) == 0) return length == 1;

    const int length_bin = length > 1 ? max(get_length_bin(length), first_bin) : no_bin;
    const int medium_list = length_bin - Bins::first_medium_bin;  // Negative for a small segment.
    const bool has_list = medium_list < 0 ? is_in_range : medium_list < medium_lists.list_count;
    const int bin = has_list ? length_bin : no_bin;

    // A warp-aggregated atomic: one lane allocates the entries of all lanes in its bin.
    const uint32_t peers = gpu::match_any<4>(bin);
    uint32_t index = 0;
    if (bin != no_bin && gpu::lane() == __ffs(peers) - 1) {
      const uint32_t count = __popc(peers);
      index = medium_list < 0 ? gpu::atomic_add(&storage_.list_sizes[bin], count)
                              : gpu::atomic_add(&medium_lists.sizes[medium_list], count);
    }
    index = gpu::shuffle(index, __ffs(peers) - 1) + __popc(peers & ((1U << gpu::lane()) - 1));

    if (bin == no_bin) return length == 1;
    if (medium_list >= 0) {
      if (index < medium_lists.get_capacity(medium_list)) medium_lists.get_list(medium_list)[index] = segment;
      return false;
    }
    const int entry = storage_.list_begins[bin] + index;
    if (entry < storage_.list_begins[bin + 1])
      storage_.entries[entry] = {static_cast<uint16_t>(segment.begin - items_.begin),
                                 static_cast<uint16_t>(length)};
    return true;
  }

  /// Block-wide. It also copies the items of longer segments within the range, which later kernels overwrite.
  __device__ void sort(const Codec& global_codec) const {
    const Codec codec = global_codec.advance(items_.begin);
    load(codec);
    __syncthreads();  // The keys are in shared memory.
    sort_bins<Bins::first_medium_bin - 1>(gpu::warp());
    __syncthreads();  // All segments are sorted before the striped store.
    const int count = items_.size();
    const Key* key = storage_.keys + to_padded_index<Key>(gpu::thread());
#pragma unroll 4
    for (int item = gpu::thread(); item < count;
         item += BlockThreads, key += to_padded_index<Key>(BlockThreads))
      codec.store_output(item, *key);
  }

 private:
  __device__ void load(const Codec& codec) const {
    constexpr int loads_in_flight = ceil_div(max_item_count, 2 * BlockThreads);
#pragma unroll 1
    for (int first = gpu::thread(); first < items_.size(); first += loads_in_flight * BlockThreads) {
      const int remaining = items_.size() - first;
      typename Codec::Value values[loads_in_flight] = {};
#pragma unroll
      for (int i = 0; i < loads_in_flight; ++i) {
        if (i * BlockThreads < remaining) values[i] = (codec.values + first)[i * BlockThreads];
      }
#pragma unroll
      for (int i = 0; i < loads_in_flight; ++i) {
        const Key key = codec.make_key(values[i], first + i * BlockThreads);
        if (i * BlockThreads < remaining)
          storage_.keys[to_padded_index<Key>(first) + to_padded_index<Key>(i * BlockThreads)] = key;
      }
    }
  }

  /// Sorts the bins from `Bin` down. A task is one warp's worth of segments, and tasks are assigned
  /// round-robin across all bins. `task_index` is this warp's next task, counted from the first of `Bin`.
  /// Bins that use several lanes per segment share one instantiation.
  template <int Bin>
  __device__ void sort_bins(int task_index) const {
    constexpr int items_per_lane = min(1 << Bin, Bins::small_items_per_thread);
    if constexpr (items_per_lane == Bins::small_items_per_thread) {
#pragma unroll 1
      for (int bin = Bin; 1 << bin >= items_per_lane; --bin)
        task_index = sort_bin<items_per_lane>(bin, task_index);
    } else {
      task_index = sort_bin<items_per_lane>(Bin, task_index);
    }
    if constexpr (items_per_lane > 1 << first_bin)
      sort_bins<min(Bin, Bins::first_medium_bin - 6) - 1>(task_index);
  }

  /// Returns this warp's next task index, counted from the first task of the next bin.
  template <int ItemsPerLane>
  __device__ int sort_bin(int bin, int task_index) const {
    const int lane_bits = bin - get_length_bin(ItemsPerLane);  // A segment takes 2^lane_bits lanes.
    const int segment_count = storage_.list_sizes[bin];
    const int task_count = ceil_div<uint32_t>(segment_count << lane_bits, warp_size);
    for (; task_index < task_count; task_index += BlockThreads / warp_size) {
      const int segment = (task_index * warp_size + gpu::lane()) >> lane_bits;
      const Entry entry =
          segment < segment_count ? storage_.entries[storage_.list_begins[bin] + segment] : Entry{};
      const int lane_offset = (gpu::lane() & ((1 << lane_bits) - 1)) * ItemsPerLane;
      const auto get_shared_key = [&](int i) -> Key& {
        return storage_.keys[to_padded_index<Key>(entry.begin + lane_offset + i)];
      };

      RegisterArray<Key, ItemsPerLane> keys;
#pragma unroll
      for (int i = 0; i < ItemsPerLane; ++i)
        keys[i] = i < entry.length - lane_offset ? get_shared_key(i) : Codec::padding;
      network::bitonic_sort(keys, ItemsPerLane == Bins::small_items_per_thread ? 1 << lane_bits : 1,
                            network::WarpExchange());
#pragma unroll
      for (int i = 0; i < ItemsPerLane; ++i) {
        if (i < entry.length - lane_offset) get_shared_key(i) = keys[i];
      }
    }
    return task_index - task_count;
  }

  Storage& storage_;
  Range items_;
};

/// Items outside all segments pass through unchanged. Block i copies those in the i-th `tile_size` items.
template <class Codec>
__device__ void copy_uncovered_items(const Codec& codec, const MergePathPartition& path) {
  const Range covered{path.offsets[0], path.offsets[path.segment_count]};
  const int64_t begin = int64_t{blockIdx.x} * path.tile_size;
  const int64_t end = min(begin + path.tile_size, path.row_count);
  if (covered.begin <= begin && end <= covered.end) return;
  for (int64_t item = begin + gpu::thread(); item < end; item += blockDim.x) {
    if (covered.contains(item)) continue;
    codec.out_values[item] = codec.values[item];
    if constexpr (Codec::with_indices) codec.indices[item] = item;
  }
}

template <class Codec, int BlockThreads, int ItemsPerThread>
__global__ __launch_bounds__(BlockThreads, 1024 / BlockThreads) void sort_small_segments_kernel(
    Codec codec, MergePathPartition path, const Coordinate* coordinates, MediumSegmentLists medium_lists,
    LargeSegmentMap large_segments, Fault* fault) {
  using Sorter = SmallSegmentSorter<Codec, BlockThreads, ItemsPerThread>;
  constexpr int max_small_length = LengthBins<typename Codec::Key>::max_small_length;
  SEGKIT_SHARED(typename Sorter::Storage, storage, 1);
  gpu::trigger_dependent_launch();
  gpu::grid_dependency_sync();

  const Coordinate tile_begin = coordinates[blockIdx.x];
  const Coordinate tile_end = coordinates[blockIdx.x + 1];
  copy_uncovered_items(codec, path);
  // No segment ends in this tile. Block 0 continues, to validate the first offset.
  if (tile_begin.segment == tile_end.segment && blockIdx.x > 0) return;
  const auto report_first_error = [&] {
    path.offsets.report_first_error({tile_begin.segment, tile_end.segment}, path.row_count, fault);
  };
  const auto report_invalid_offsets = [&] {
    large_segments.cancel();
    report_first_error();
  };
  if (!path.is_valid_tile(tile_begin, tile_end)) return report_invalid_offsets();
  if (tile_begin.segment == tile_end.segment) return report_first_error();

  const int segment_count = tile_end.segment - tile_begin.segment;
  if (gpu::thread() == 0 && segment_count > Sorter::tile_size / max_small_length) {  // Some must be small.
    path.offsets.prefetch({tile_begin.segment, tile_end.segment});
    gpu::prefetch(codec.values + tile_begin.row, (tile_end.row - tile_begin.row) * sizeof(*codec.values));
  }

  // The block's items run from its first small segment to the end of its last segment.
  const Range first_segment = path.offsets.get_segment_range(tile_begin.segment, path.row_count);
  const int64_t begin =
      clamp(first_segment.size() > max_small_length ? first_segment.end : first_segment.begin,
            max(tile_begin.row - max_small_length, 0), tile_end.row);
  const Sorter sorter(*storage, {begin, clamp(path.offsets[tile_end.segment], begin, tile_end.row)});

  bool has_small_segment = false;
  bool has_invalid_offset = false;
  path.offsets.visit([&](const auto* offsets) {
    offsets += tile_begin.segment;
    for (int first = gpu::warp() * warp_size; first < segment_count; first += BlockThreads) {
      const Range segment{offsets[min(first + gpu::lane(), segment_count)],
                          offsets[min(first + gpu::lane() + 1, segment_count)]};
      const bool is_valid =
          0 <= segment.begin && segment.begin <= segment.end && segment.end <= path.row_count;
      has_invalid_offset |= !is_valid;
      has_small_segment |= sorter.bin_segment(is_valid ? segment : Range{}, medium_lists);
    }
  });
  if (__syncthreads_or(has_invalid_offset)) return report_invalid_offsets();
  if (first_segment.size() > int64_t{max_small_length} << medium_lists.list_count)
    large_segments.add_segment(first_segment);
  if (__syncthreads_or(has_small_segment)) sorter.sort(codec);
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
