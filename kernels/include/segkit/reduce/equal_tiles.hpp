// Each block reduces a tile with a fixed item count, and a fix-up kernel completes the segments that span
// tiles.
//
// It is `decoupled_lookback` without the waiting, and `merge_path` without the search before the first load.
// So it is fast where the whole input is in flight at once and a microsecond matters. It is slower on large
// inputs, where blocks occupy their SM while they search, and on long runs of empty segments, which one block
// stores.
//
// See Sengupta, Harris, Zhang and Owens, "Scan Primitives for GPU Computing", 2007.
#pragma once

#include "segkit/reduce/detail/fixup.hpp"
#include "segkit/reduce/detail/item_tiles.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <class Tile, class P>
__global__ __launch_bounds__(Tile::block_threads,
                             min_blocks_per_sm<Tile, P>) void equal_tiles_kernel(P problem,
                                                                                 MergePathPartition path,
                                                                                 CarryBuffers<P> carries) {
  const Tile tile;
  gpu::trigger_dependent_launch();
  if (gpu::thread() == 3 * warp_size) {  // Warps 0 to 2 load and search.
    // Without the prefetch, a search that misses L2 would wait behind the loads of every tile.
    problem.offsets.prefetch_chunk(blockIdx.x, problem.segments);
    CarryBuffers<P>::clear_fault(problem);
  }
  TileReduce tile_reduce(tile, problem);
  const TileSegments found = load_item_tile(tile_reduce, problem, path, tile.tile_index());
  const Range segments = found.segments;
  if (tile_reduce.reduce(found.offsets_valid)) {
    problem.offsets.visit([&](auto* offsets) {
      carries.store_tile(tile_reduce, path, segments.begin, offsets + segments.begin, segments.size());
    });
  } else {
    carries.report_invalid_offsets(tile, problem, segments);
  }
}

struct EqualTiles {
  static constexpr Info info{
      .name = "equal_tiles",
      .idea = "Blocks reduce equal tiles of items; a fix-up kernel adds the carry-outs",
      .reading_order = 60,
      .reproducible = true,
      .keeps_order = true};
  static constexpr bool finds_faults = true;

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<CarryBuffers<P>>(
        problem, make_item_partition<typename Tuning<P>::SingleColumn>(problem).tile_count);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    using Tile = typename Tuning<P>::SingleColumn;
    const MergePathPartition path = make_item_partition<Tile>(problem);
    const CarryBuffers<P> carries(arena, problem, path.tile_count);
    SEGKIT_TRY(gpu::launch<equal_tiles_kernel<Tile, P>>({path.tile_count, Tile::block_threads}, stream,
                                                        problem, path, carries));
    return launch_fixup<FixupLayout<Tile>>(problem, path, carries, stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
