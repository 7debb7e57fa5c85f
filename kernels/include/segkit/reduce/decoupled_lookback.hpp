// A single-pass segmented scan that stores only each segment's last value.
//
// Each block loads one tile of items, sets its tail flags, and reduces it. The first segment that ends in a
// tile may have started many tiles earlier, and the block gets that carry-in by decoupled look-back.
//
// Items are balanced, so it is never far from the floor. It is slower than merge_path.hpp because a block has
// no loads in flight while it searches and waits, and because segments are not balanced: one block stores a
// whole run of empty segments. The look-back distance depends on timing, so float sums can differ between
// runs.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "segkit/device/lookback/decoupled.hpp"
#include "segkit/device/lookback/tile_scheduler.hpp"
#include "segkit/reduce/detail/item_tiles.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <class Tile, class P>
__global__ __launch_bounds__(Tile::block_threads, min_blocks_per_sm<Tile, P>) void reduce_lookback_kernel(
    P problem, MergePathPartition path, TileScheduler<LookBack<typename P::Total>> scheduler) {
  const Tile tile;
  TileReduce tile_reduce(tile, problem);
  const int64_t tile_index = scheduler.acquire_first_tile();
  const TileSegments found = load_item_tile(tile_reduce, problem, path, tile_index);
  const Range segments = found.segments;
  const bool is_reduced = tile_reduce.reduce(found.offsets_valid);

  problem.offsets.visit([&](const auto* all_offsets) {
    const auto* offsets = all_offsets + segments.begin;
    if (is_reduced) tile_reduce.store_interior_results(segments.begin, offsets, segments.size());
    if (gpu::warp() != 0) return;

    // A tile with invalid offsets publishes too, because later tiles would otherwise wait forever.
    const auto carry_out =
        is_reduced ? tile_reduce.get_carry_out(offsets, segments.size()) : problem.identity();
    const auto carry_in = scheduler.tile_state().compute_exclusive_prefix(
        problem.reducer.total(), tile_index, carry_out, /*has_segment_boundary=*/segments.size() > 0);
    if (is_reduced && segments.size() > 0 && gpu::lane() == 0) {
      problem.store(segments.begin,
                    problem.combine(carry_in, tile_reduce.get_leading_partial(offsets, segments.size())),
                    {offsets[0], offsets[1]});
    }
  });
}

struct DecoupledLookback {
  static constexpr Info info{.name = "decoupled_lookback",
                             .idea = "A single-pass segmented scan that stores each segment's last value",
                             .reading_order = 50,
                             .reproducible = false,
                             .keeps_order = true};

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<TileScheduler<LookBack<typename P::Total>>>(
        make_item_partition<typename Tuning<P>::SingleColumn>(problem).tile_count);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    using Tile = typename Tuning<P>::SingleColumn;
    const MergePathPartition path = make_item_partition<Tile>(problem);
    const TileScheduler<LookBack<typename P::Total>> scheduler(arena, path.tile_count);
    SEGKIT_TRY(scheduler.launch_reset(stream));
    return gpu::launch<reduce_lookback_kernel<Tile, P>>(
        {path.tile_count, Tile::block_threads, /*programmatic_launch=*/true}, stream, problem, path,
        scheduler);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
