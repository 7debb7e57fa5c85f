// Computes each tile's global bin offsets during the scatter, by decoupled look-back (Adinets and Merrill,
// "Onesweep", 2022).
//
// One thread looks back per pair of bins, whereas device/lookback/decoupled.hpp uses a warp for one value.
// The waiting also keeps adjacent tiles in step, so their partial writes to a common sector meet in L2.
#pragma once

#include "segkit/device/lookback/tile_scheduler.hpp"
#include "segkit/device/radix/histogram.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

/// A tile's look-back state for two bins, in one 16-byte atomic word: first the tile's counts, and later its
/// inclusive prefixes. The epoch tells which, and grows with each pass, so no clearing is needed between
/// passes.
class BinDescriptor {
 public:
  __device__ static uint32_t get_epoch(const Pass& pass, bool is_prefix) {
    return 2 * pass.index + (is_prefix ? 2 : 1);
  }

  __device__ static void publish(Vec128* address, BinPair pair, uint32_t epoch) {
    pair.odd = pair.odd << epoch_bits | epoch;
    gpu::store_relaxed(address, __builtin_bit_cast(Vec128, pair));
  }

  __device__ explicit BinDescriptor(const Vec128* address)
      : packed_(__builtin_bit_cast(BinPair, gpu::load_relaxed(address))) {}

  __device__ uint32_t epoch() const { return packed_.odd & ((1 << epoch_bits) - 1); }
  __device__ BinPair pair() const { return {packed_.even, packed_.odd >> epoch_bits}; }

 private:
  static constexpr int epoch_bits = 8;

  BinPair packed_;
};

/// An `OffsetPolicy` of scatter.hpp, for passes that do not narrow their keys. See tile_map.hpp for
/// `TileMap`.
template <class TileMap = SingleSegmentMap>
class LookBackOffsets {
 public:
  static constexpr bool uses_look_back = true;
  static constexpr bool host_knows_tile_count = TileMap::host_knows_tile_count;

  LookBackOffsets(Arena& arena, const auto&... tile_map_arguments)
      : tile_map_(arena, tile_map_arguments...) {}

  const TileMap& tile_map() const { return tile_map_; }
  __host__ __device__ int tile_size() const { return tile_map_.tile_size; }
  /// One block per tile is fastest, but blocks without a tile cost time too.
  int64_t get_block_count(int64_t resident_block_count) const {
    return tile_map_.is_mostly_full() ? tile_map_.max_tile_count
                                      : min(tile_map_.max_tile_count, resident_block_count);
  }

  /// Must precede the scatter of `passes`, which are at most `passes_per_histogram` consecutive passes.
  template <class Key>
  Status launch_setup(std::span<const Pass> passes, Stream stream) const {
    if constexpr (host_knows_tile_count) SEGKIT_TRY(launch_clear(tile_map_.state, 1, stream));
    return launch_histogram<Key>(passes, tile_map_, stream);
  }

  /// Acquires the tile index before the grid dependency sync, overlapping the previous pass (PDL). Blocks
  /// without a tile exit early, except block 0, which syncs so that the passes finish in order.
  __device__ uint32_t acquire_first_tile(const Pass& pass) const {
    if (!host_knows_tile_count && blockIdx.x >= max(tile_count(), 1U)) return tile_count();
    const uint32_t tile_index = acquire_tile(pass);
    gpu::trigger_dependent_launch();
    gpu::grid_dependency_sync();
    return tile_index;
  }

  /// If another tile may follow, the `__syncthreads()` in here also frees the previous tile's shared memory.
  __device__ uint32_t acquire_next_tile(const Pass& pass) const {
    return gridDim.x < tile_count() ? acquire_tile(pass) : tile_count();
  }

  __device__ uint32_t tile_count() const { return tile_map_.tile_count(); }
  __device__ Range get_tile_items(const Pass&, uint32_t tile_index) const {
    return tile_map_.get_segment(tile_index).get_tile_items(tile_index, tile_size());
  }

  __device__ void publish_counts(const Pass& pass, uint32_t tile_index, BinPair counts) const {
    const SortSegment segment = tile_map_.get_segment(tile_index);
    if (tile_index > segment.first_tile && owns_bins(pass.digit.bin_count()))
      publish(pass, segment, tile_index, counts, /*is_prefix=*/false);
  }

  /// Block-wide, after `publish_counts`: returns the tile's global offsets of this thread's two bins.
  template <int MaxBlockThreads>
  __device__ BinPair compute_global_offsets(const Pass& pass, uint32_t tile_index, BinPair counts) const {
    const SortSegment segment = tile_map_.get_segment(tile_index);
    BinPair offsets =
        tile_index == segment.first_tile ? scan_histogram<MaxBlockThreads>(pass, segment) : BinPair{};
    if (!owns_bins(pass.digit.bin_count())) return {};
    if (tile_index > segment.first_tile) offsets = look_back(pass, segment, tile_index - segment.first_tile);
    publish(pass, segment, tile_index, offsets + counts, /*is_prefix=*/true);
    return offsets;
  }

 private:
  __device__ uint32_t acquire_tile(const Pass& pass) const {
    return block_acquire_tile(&tile_map_.tile_counters().next_tile[pass.index]);
  }

  /// Returns the descriptor of this thread's bins.
  __device__ Vec128* get_descriptor(const SortSegment& segment, int64_t tile_in_segment) const {
    return segment.descriptors + tile_in_segment * (tile_map_.bin_count / 2) + gpu::thread();
  }

  __device__ void publish(const Pass& pass, const SortSegment& segment, uint32_t tile_index, BinPair pair,
                          bool is_prefix) const {
    if (tile_index + 1 < segment.end_tile) {
      BinDescriptor::publish(get_descriptor(segment, tile_index - segment.first_tile), pair,
                             BinDescriptor::get_epoch(pass, is_prefix));
    }
  }

  /// Returns the offsets of a segment's first tile. It clears the pass's histogram, for reuse by a later
  /// pass.
  template <int MaxBlockThreads>
  __device__ BinPair scan_histogram(const Pass& pass, const SortSegment& segment) const {
    BinPair counts{};
    if (owns_bins(pass.digit.bin_count())) {
      int64_t* const bins = segment.histograms +
                            pass.index % tile_map_.passes_per_histogram * tile_map_.bin_count +
                            2 * gpu::thread();
      counts = {bins[0], bins[1]};
      bins[0] = bins[1] = 0;
    }
    return scan_bin_counts<MaxBlockThreads>(counts) + BinPair{segment.items.begin, segment.items.begin};
  }

  /// Polls two predecessors at a time. A segment's first tile publishes only a prefix, which ends the loop.
  __device__ BinPair look_back(const Pass& pass, const SortSegment& segment, int end_tile) const {
    for (BinPair sum{};;) {
      const BinDescriptor descriptors[] = {BinDescriptor(get_descriptor(segment, end_tile - 1)),
                                           BinDescriptor(get_descriptor(segment, max(end_tile - 2, 0)))};
#pragma unroll
      for (const BinDescriptor& descriptor : descriptors) {
        if (descriptor.epoch() < BinDescriptor::get_epoch(pass, /*is_prefix=*/false)) break;
        sum = sum + descriptor.pair();
        if (descriptor.epoch() == BinDescriptor::get_epoch(pass, /*is_prefix=*/true)) return sum;
        --end_tile;
      }
    }
  }

  TileMap tile_map_;
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
