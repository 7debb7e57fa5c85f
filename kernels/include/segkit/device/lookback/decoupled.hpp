// Decoupled look-back (Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back",
// 2016).
//
// A tile publishes its aggregate at once. It then inspects its predecessors, 32 at a time, until it finds one
// with an inclusive prefix, and combines that with the aggregates in between. No tile waits for a serial
// chain.
#pragma once

#include "segkit/device/lookback/tile_descriptors.hpp"
#include "segkit/warp/scan.hpp"

namespace segkit::inline SEGKIT_BUILD {

enum class TileStatus : uint8_t { invalid, aggregate, prefix };

/// The states of 32 consecutive tiles, one per lane.
template <class Value>
struct LookBackWindow {
  Value value;
  uint32_t prefix_mask = 0;  ///< The lanes whose `value` is an inclusive prefix.

  /// Polls `load(value)`, which returns the lane's `TileStatus`, until every lane above the highest prefix is
  /// valid.
  template <class Load>
  __device__ void wait_until_valid(Load load) {
    TileStatus status = TileStatus::invalid;
    for (;;) {
      if (status == TileStatus::invalid) status = load(value);
      prefix_mask = gpu::ballot(status == TileStatus::prefix);
      // The masks are disjoint, so the greater one has the higher lane.
      if (gpu::ballot(status == TileStatus::invalid) <= prefix_mask) return;
    }
  }

  /// Returns the tree reduction of the lanes from the highest prefix up, or of all lanes if there is no
  /// prefix.
  template <class Monoid>
  __device__ Value reduce_window(const Monoid& combine) const {
    return gpu::shuffle(warp_scan(combine, value, get_head_distance(prefix_mask)), warp_size - 1);
  }
};

/// All device functions are warp-wide.
template <class Value>
class LookBack {
 public:
  /// `trace_name` is what the emulator's `--trace` output calls the owner of a descriptor.
  LookBack(Arena& arena, int64_t tile_count, const char* trace_name = "tile")
      : aggregates_(arena, tile_count), prefixes_(arena, tile_count) {
    aggregates_.set_trace_label("aggregate", trace_name);
    prefixes_.set_trace_label("prefix", trace_name);
  }

  /// Publishes `aggregate`, looks back, publishes the tile's inclusive prefix, and returns its exclusive
  /// prefix. In a segmented scan, the aggregate of a tile that `has_segment_boundary` is already its
  /// inclusive prefix. The association of the operands depends on timing.
  template <class Monoid>
  __device__ Value compute_exclusive_prefix(const Monoid& combine, int64_t tile_index, const Value& aggregate,
                                            bool has_segment_boundary) const {
    publish(tile_index, aggregate, /*is_prefix=*/has_segment_boundary);
    Value exclusive_prefix = combine.identity();
    for (int64_t window_end = tile_index;; window_end -= warp_size) {
      const LookBackWindow<Value> window = load_window(combine, window_end);
      exclusive_prefix = combine(window.reduce_window(combine), exclusive_prefix);
      if (window.prefix_mask != 0) break;
    }
    if (!has_segment_boundary) publish(tile_index, combine(exclusive_prefix, aggregate), /*is_prefix=*/true);
    return exclusive_prefix;
  }

  __device__ void publish(int64_t tile_index, const Value& value, bool is_prefix) const {
    if (gpu::lane() == 0)
      TileDescriptors<Value>(is_prefix ? prefixes_ : aggregates_).publish(tile_index, value);
  }

  /// Polls the 32 preceding descriptors until one has a prefix, and returns the strict left fold from there,
  /// which is the exclusive prefix. It publishes nothing. The result does not depend on which predecessor's
  /// prefix was found, so float sums are deterministic. The fold is serial, so hierarchical.hpp applies it to
  /// the descriptors of tile groups, of which few are in flight.
  template <class Monoid>
  __device__ Value compute_prefix_in_order(const Monoid& combine, int64_t tile_index) const {
    LookBackWindow<Value> window = load_window(combine, tile_index);
    while (window.prefix_mask == 0) window = load_window(combine, tile_index);
    int lane = warp_size - 1 - __clz(window.prefix_mask);
    Value exclusive_prefix = gpu::shuffle(window.value, lane);
    while (++lane < warp_size) exclusive_prefix = combine(exclusive_prefix, gpu::shuffle(window.value, lane));
    return exclusive_prefix;
  }

 private:
  /// Loads the 32 tiles before `window_end`. Tiles before tile 0 count as a prefix with the identity.
  template <class Monoid>
  __device__ LookBackWindow<Value> load_window(const Monoid& combine, int64_t window_end) const {
    const int64_t predecessor = window_end - warp_size + gpu::lane();
    LookBackWindow<Value> window{combine.identity()};
    window.wait_until_valid([&](Value& value) {
      if (predecessor < 0) return TileStatus::prefix;
      const bool has_aggregate = aggregates_.try_load(predecessor, value);
      if (prefixes_.try_load(predecessor, value)) return TileStatus::prefix;
      return has_aggregate ? TileStatus::aggregate : TileStatus::invalid;
    });
    return window;
  }

  TileDescriptors<Value> aggregates_;
  TileDescriptors<Value> prefixes_;
};

}  // namespace segkit::inline SEGKIT_BUILD
