// Merge-path load balancing: every block gets an equal tile of rows and segment ends together, so the time
// does not depend on the lengths.
//
//   1. Find the start of each tile (device/merge_path/partition.hpp).
//   2. Each block copies its rows and offsets to shared memory (device/merge_path/tile.hpp), reduces them,
//      and stores the segments that lie entirely within the tile (detail/tile_reduce.hpp).
//   3. Fix up the segments that span tiles (detail/fixup.hpp).
//
// Step 2 runs at memory bandwidth on every distribution. Steps 1 and 3 cost a few microseconds, so on a small
// input it is slower than a simple variant that suits the lengths.
//
// See Merrill and Garland, "Merge-based Parallel Sparse Matrix-Vector Multiplication", 2016.
#pragma once

#include "segkit/device/merge_path/tile.hpp"
#include "segkit/reduce/detail/fixup.hpp"
#include "segkit/reduce/detail/tuning.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <class P>
struct MergePathScratch : TilePartition {
  CarryBuffers<P> carries;

  MergePathScratch(Arena& arena, const P& problem, const auto& tile)
      : TilePartition(arena, problem, tile, problem.segments * problem.columns * sizeof(typename P::Result)),
        carries(arena, problem, path.tile_count) {}
};

template <class Tile, class P>
__global__ __launch_bounds__(Tile::block_threads, min_blocks_per_sm<Tile, P>) void merge_path_reduce_kernel(
    P problem, Tile tile, MergePathScratch<P> scratch) {
  gpu::trigger_dependent_launch();
  if (gpu::warp() == 3) CarryBuffers<P>::clear_fault(problem);  // Warp 3 neither searches nor loads.
  MergePathTile<TileReduce<Tile, P>> path_tile(tile, problem, scratch, tile.tile_index());
  if (path_tile.reduce(path_tile.flag_tile_segments())) {
    path_tile.visit_offsets([&](auto* offsets, int segment_count) {
      scratch.carries.store_tile(path_tile, scratch.path, path_tile.segments().begin, offsets, segment_count);
    });
  } else {
    scratch.carries.report_invalid_offsets(tile, problem, path_tile.segments());
  }
}

struct MergePath {
  static constexpr Info info{.name = "merge_path",
                             .idea = "Blocks take equal tiles of the merge path of items and segment ends",
                             .reading_order = 70,
                             .reproducible = true,
                             .keeps_order = true};
  static constexpr bool finds_faults = true;
  static constexpr std::array<BlockShape, 4> tunings{{{128, 20}, {128, 28}, {256, 12}, {256, 20}}};

  static constexpr bool supports(const Shape&) { return true; }

  template <BlockShape Block = BlockShape{}, class P>
  static size_t workspace_bytes(const P& problem) {
    return visit_tuned_tile<Block>(problem, [&](const auto& tile) {
      return Arena::get_required_bytes<MergePathScratch<P>>(problem, tile);
    });
  }

  template <BlockShape Block = BlockShape{}, class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    return visit_tuned_tile<Block>(problem, [&]<class Tile>(const Tile& tile) {
      const MergePathScratch<P> scratch(arena, problem, tile);
      SEGKIT_TRY(scratch.launch(stream));
      const LaunchConfig config{scratch.path.tile_count * tile.column_tile_count(), Tile::block_threads,
                                /*programmatic_launch=*/scratch.uses_partition_kernel()};
      SEGKIT_TRY(gpu::launch<merge_path_reduce_kernel<Tile, P>>(config, stream, problem, tile, scratch));
      return launch_fixup<FixupLayout<Tile>>(problem, scratch.path, scratch.carries, stream);
    });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
