// Tiles with a fixed item count. A block knows its items from its tile index, so it loads them while it
// searches for its segments. The number of segments per tile is unbounded, because any number may be empty.
#pragma once

#include "segkit/device/merge_path/merge_path.hpp"
#include "segkit/reduce/detail/tuning.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

/// Returns a merge path on which segment ends have no weight.
template <class Tile, class P>
MergePathPartition make_item_partition(const P& problem) {
  return {problem.offsets, problem.segments, problem.items, /*segment_weight=*/0,
          TileReduce<Tile, P>::get_max_rows(Tile())};
}

/// Excludes the items outside the offsets if user code would see them, or if the input is large. On a small
/// input it is faster to load them than to wait for the offsets first.
template <class P>
__device__ Range get_tile_items(const P& problem, const MergePathPartition& path, int64_t tile_index) {
  constexpr int max_small_tile_count = 2048;
  const int64_t tile_begin = tile_index * path.tile_size;
  const int64_t tile_end = min(tile_begin + path.tile_size, problem.items);
  if (!P::runs_user_code && path.tile_count <= max_small_tile_count) return {tile_begin, tile_end};
  const int64_t begin = clamp(problem.offsets[0], tile_begin, tile_end);
  return {begin, clamp(problem.offsets[problem.segments], begin, tile_end)};
}

struct TileSegments {
  Range segments;      ///< The segments that end in the tile.
  bool offsets_valid;  ///< False if this thread read an invalid offset.
};

/// Block-wide, for three warps or more: warp 0 loads the tile, while warps 1 and 2 search for its first and
/// last segments. The block then sets the tail flags.
template <class Tile, class P>
__device__ TileSegments load_item_tile(TileReduce<Tile, P>& tile_reduce, const P& problem,
                                       const MergePathPartition& path, int64_t tile_index) {
  SEGKIT_SHARED(int64_t, segment_bounds, 2);
  RegisterArray<gpu::AsyncCopy, 1> async_copy;  // Uninitialized except in warp 0.
  if (gpu::warp() == 0) {
    async_copy[0] = gpu::AsyncCopy(/*evict_first=*/true);
    tile_reduce.issue_load(get_tile_items(problem, path, tile_index), async_copy[0]);
  } else if (gpu::warp() <= 2) {
    const int64_t segment = path.search_diagonal(tile_index + gpu::warp() - 1);
    if (gpu::lane() == 0) segment_bounds[gpu::warp() - 1] = segment;
  }
  __syncthreads();  // `segment_bounds` is written before it is read.

  const Range segments{segment_bounds[0], max(segment_bounds[1], segment_bounds[0])};
  const bool offsets_valid = problem.offsets.visit(
      [&](auto* offsets) { return tile_reduce.flag_segments(offsets + segments.begin, segments.size()); });
  if (gpu::warp() == 0) async_copy[0].wait();
  __syncthreads();  // The items are in shared memory before any thread reads them.
  return {segments, offsets_valid};
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
