// A `TileMap` divides the input of onesweep.hpp into independently sorted segments, and those into tiles. It
// also owns the histograms and the look-back state.
#pragma once

#include "segkit/block/radix_rank.hpp"
#include "segkit/core/arena.hpp"
#include "segkit/device/clear.hpp"
#include "segkit/device/radix/tile.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

struct SortSegment {
  Range items;
  uint32_t first_tile;
  uint32_t end_tile;
  /// [pass][bin], for the passes that are counted together. The last bin also counts padding, which no
  /// exclusive scan reads.
  int64_t* histograms;
  Vec128* descriptors;  ///< [tile][bin pair], for every tile but the last.

  __device__ Range get_tile_items(uint32_t tile_index, int tile_size) const {
    return get_tile_range(items, tile_index - first_tile, tile_size);
  }
};

/// The counters of the dynamic tile scheduling, one per pass.
struct alignas(8) TileCounters {
  uint32_t next_tile[max_pass_count];
};

/// The `TileMap` of an unsegmented sort. segmented_sort builds its own on the device.
struct SingleSegmentMap {
  static constexpr bool host_knows_tile_count = true;
  static constexpr int passes_per_histogram = max_pass_count;

  int64_t item_count;
  int tile_size;
  int bin_count;  ///< The row length of the histograms, at least one pair.
  int64_t max_tile_count;
  struct ZeroedState {
    TileCounters tile_counters;
    int64_t histograms[max_pass_count * max_bin_count];
  }* state;
  Vec128* descriptors;

  SingleSegmentMap(Arena& arena, int64_t item_count, int tile_size, int digit_bits)
      : item_count(item_count),
        tile_size(tile_size),
        bin_count(max(1 << digit_bits, 2)),
        max_tile_count(ceil_div(item_count, tile_size)),
        state(arena.allocate<ZeroedState>(1)),
        descriptors(arena.allocate<Vec128>(item_count / tile_size * bin_count / 2)) {}

  /// Whether the actual tile count is close to `max_tile_count`.
  static bool is_mostly_full() { return true; }

  __device__ uint32_t tile_count() const { return max_tile_count; }
  __device__ SortSegment get_segment(uint32_t /*tile_index*/) const {
    return {{0, item_count}, 0, tile_count(), state->histograms, descriptors};
  }
  __device__ TileCounters& tile_counters() const { return state->tile_counters; }
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
