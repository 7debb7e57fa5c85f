// A deterministic two-level look-back: the association of the operands depends only on the tile index.
//
// Tiles form groups of 32. A tile reduces the aggregates of the earlier tiles in its group with one fixed
// tree, and the last tile of a group publishes the group's aggregate. For the earlier groups, a tile polls
// the 32 preceding group descriptors until one has a prefix, and left-folds from there (decoupled.hpp).
//
// A single-level look-back advances the prefix by 32 tiles per L2 round trip, and an H100 loads more tiles
// than that in the same time. Two levels advance it by 1024 tiles in two round trips. No successor reads a
// tile's prefix, so a tile may defer its own look-back, unless it is the last of its group.
#pragma once

#include "segkit/device/lookback/decoupled.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// All device functions are warp-wide.
template <class Value>
class HierarchicalLookBack {
 public:
  HierarchicalLookBack(Arena& arena, int64_t tile_count)
      : aggregates_(arena, tile_count), groups_(arena, ceil_div(tile_count, warp_size), "group") {
    aggregates_.set_trace_label("aggregate", "tile");
  }

  __device__ static bool is_last_in_group(int64_t tile_index) {
    return tile_index % warp_size == warp_size - 1;
  }

  __device__ void publish_aggregate(int64_t tile_index, const Value& aggregate) const {
    if (gpu::lane() == 0) aggregates_.publish(tile_index, aggregate);
  }

  __device__ void wait_until_published(int64_t tile_index) const {
    while (!aggregates_.is_valid(tile_index)) {
    }
  }

  /// Returns the tile's exclusive prefix. If `IsSegmented`, the look-back stops at the nearest aggregate for
  /// which `has_segment_boundary` is true. `aggregate` is used only by the last tile of a group.
  template <bool IsSegmented, class Monoid, class HasBoundary>
  __device__ Value compute_exclusive_prefix(const Monoid& combine, int64_t tile_index, const Value& aggregate,
                                            HasBoundary has_segment_boundary) const {
    const int64_t group = tile_index / warp_size;
    if (!IsSegmented && !is_last_in_group(tile_index)) {
      // Read the group prefix first, because the aggregates of this group's tiles are published later.
      const Value group_prefix = groups_.compute_prefix_in_order(combine, group);
      return combine(group_prefix,
                     load_group_window(combine, tile_index, has_segment_boundary).reduce_window(combine));
    }

    const LookBackWindow<Value> window = load_group_window(combine, tile_index, has_segment_boundary);
    const Value prefix_in_group = window.reduce_window(combine);
    const Value group_aggregate = combine(prefix_in_group, aggregate);
    if (is_last_in_group(tile_index))
      groups_.publish(group, group_aggregate, /*is_prefix=*/has_segment_boundary(group_aggregate));
    if (window.prefix_mask != 0) return prefix_in_group;

    const Value group_prefix = groups_.compute_prefix_in_order(combine, group);
    if (is_last_in_group(tile_index) && !has_segment_boundary(group_aggregate)) {
      groups_.publish(group, combine(group_prefix, group_aggregate), /*is_prefix=*/true);
    }
    return combine(group_prefix, prefix_in_group);
  }

 private:
  /// Loads the aggregates of the tiles before `tile_index` in its group. The other lanes hold the identity.
  template <class Monoid, class HasBoundary>
  __device__ LookBackWindow<Value> load_group_window(const Monoid& combine, int64_t tile_index,
                                                     HasBoundary has_segment_boundary) const {
    const int64_t predecessor = tile_index - tile_index % warp_size + gpu::lane();
    LookBackWindow<Value> window{combine.identity()};
    window.wait_until_valid([&](Value& value) {
      if (predecessor < tile_index && !aggregates_.try_load(predecessor, value)) return TileStatus::invalid;
      return has_segment_boundary(value) ? TileStatus::prefix : TileStatus::aggregate;
    });
    return window;
  }

  TileDescriptors<Value> aggregates_;
  LookBack<Value> groups_;
};

}  // namespace segkit::inline SEGKIT_BUILD
