// The tile shape and occupancy for each type, tuned on an H100.
//
// A block loads its tile and then computes with no loads in flight, so memory stays busy only at high
// occupancy. Larger tiles amortize a block's fixed work over more bytes, within the limits of shared memory
// and registers.
#pragma once

#include "segkit/reduce/detail/tile_reduce.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

template <class P>
struct Tuning {
  using Item = typename P::Item;
  using Partial = typename P::Reducer::Partial;

  /// A partial that is wider than its item, or over 8 bytes, needs more shared memory per byte in flight.
  static constexpr bool has_wide_accumulator = sizeof(Partial) > max(sizeof(Item), 4) || sizeof(Partial) > 8;
  static constexpr int vectors_per_thread = has_wide_accumulator ? 5 : 7;
  static constexpr int block_threads = has_wide_accumulator ? 128 : 256;

  // With 128 threads, a tile has so few 8-byte items that the carry buffers would exceed 1% of the input.
  using SingleColumn = SingleColumnTile<Item, sizeof(Item) == 8 ? 256 : block_threads, vectors_per_thread>;
  using MultiColumn = MultiColumnTile<Item, block_threads, vectors_per_thread>;
};

/// Returns `visitor(tile)`. A nonzero `Block` replaces the tuned single-column shape; it counts 4-byte items.
template <BlockShape Block, class P, class Visitor>
auto visit_tuned_tile(const P& problem, Visitor visitor) {
  if constexpr (Block.threads != 0) {
    return visitor(SingleColumnTile<typename P::Item, Block.threads, Block.items_per_thread / 4>());
  } else {
    if constexpr (P::supports_columns) {
      if (problem.columns > 1) return visitor(typename Tuning<P>::MultiColumn(problem.columns));
    }
    return visitor(typename Tuning<P>::SingleColumn());
  }
}

/// The second argument of `__launch_bounds__`, which limits the registers per thread. User code is not
/// limited.
template <class Tile, class P>
inline constexpr int min_blocks_per_sm = [] {
  if (P::runs_user_code) return 1;
  int register_count = Tuning<P>::has_wide_accumulator ? 56 : 40;
  if (sizeof(typename P::Item) == 8 || Tile::max_group_size > 1) register_count = 48;
  return get_occupancy_for_registers(register_count, Tile::block_threads);
}();

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
