// Onesweep's upfront histogram: counts the digits of several passes in one read of the keys. A pass permutes
// the keys, so it does not change the counts of later passes.
#pragma once

#include <span>

#include "segkit/block/histogram.hpp"
#include "segkit/device/radix/tile_map.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

inline constexpr int histogram_block_threads = 1024;

struct PassDigits {
  int pass_count;
  DigitExtractor digits[max_pass_count];

  /// Returns a key that is in the last bin of every pass.
  template <class Key>
  __device__ Key get_padding_key() const {
    Key key = digits[0].get_padding_key<Key>();
    if constexpr (std::is_integral_v<Key>) {
#pragma unroll 1
      for (int pass = 1; pass < pass_count; ++pass) key &= digits[pass].get_padding_key<Key>();
    }
    return key;
  }
};

/// Block-wide: adds the keys of `items` to `histogram`, which has `bin_count` bins per pass.
template <class Key>
__device__ void accumulate_histograms(const Pass& first_pass, const PassDigits& passes, Range items,
                                      SharedHistogram<uint32_t> histogram, int bin_count) {
  using Subtile = Tile<Key, KeysOnly, histogram_block_threads, 64 / sizeof(Key)>;
  const Key padding = passes.get_padding_key<Key>();
  for (; items.size() > 0; items.begin += Subtile::capacity()) {
    const Subtile subtile(items);
    const auto keys = subtile.load_keys(first_pass, padding);
    RegisterArray<decltype(first_pass.digit.to_ordered_key(padding)), Subtile::items_per_thread> ordered_keys;
    subtile.for_each_item([&](int i) { ordered_keys[i] = first_pass.digit.to_ordered_key(keys[i]); });
#pragma unroll 1
    for (int pass = 0; pass < passes.pass_count; ++pass) {
      const DigitExtractor digit = passes.digits[pass];
      uint32_t* const first_bin = histogram.get_bin(pass * bin_count);
      subtile.for_each_item([&](int i) {
        gpu::atomic_add(first_bin + digit.extract(ordered_keys[i]) * histogram.replica_count, 1U);
      });
    }
  }
}

/// Each block counts an equal range of tiles, and clears their look-back descriptors.
template <class Key, class TileMap>
__global__ __launch_bounds__(histogram_block_threads) void radix_histogram_kernel(Pass first_pass,
                                                                                  PassDigits passes,
                                                                                  TileMap tile_map,
                                                                                  int replica_count) {
  // The sync precedes the trigger, because the scatter kernel reads the tile map before its own sync.
  const auto wait_for_tile_map = [] {
    gpu::grid_dependency_sync();
    gpu::trigger_dependent_launch();
  };
  if (!TileMap::host_knows_tile_count) wait_for_tile_map();
  const uint32_t begin_tile = uint64_t{tile_map.tile_count()} * blockIdx.x / gridDim.x;
  const uint32_t end_tile = uint64_t{tile_map.tile_count()} * (blockIdx.x + 1) / gridDim.x;
  const SharedHistogram<uint32_t> histogram{gpu::get_dynamic_shared<uint32_t>(), replica_count};
  const int total_bin_count = passes.pass_count * tile_map.bin_count;
  for (uint32_t tile_index = begin_tile; tile_index < end_tile;) {  // One iteration per segment.
    const SortSegment segment = tile_map.get_segment(tile_index);
    const uint32_t last_tile = min(segment.end_tile, end_tile) - 1;
    const Range items{segment.get_tile_items(tile_index, tile_map.tile_size).begin,
                      segment.get_tile_items(last_tile, tile_map.tile_size).end};
    const int64_t pair_count = tile_map.bin_count / 2;
    const int64_t end_descriptor =
        (min(last_tile + 1, segment.end_tile - 1) - segment.first_tile) * pair_count;
    for (int64_t descriptor = (tile_index - segment.first_tile) * pair_count + gpu::thread();
         descriptor < end_descriptor; descriptor += histogram_block_threads)
      segment.descriptors[descriptor] = {};
    tile_index = last_tile + 1;

    histogram.clear(total_bin_count);
    __syncthreads();  // The histogram is cleared before the first atomic.
    accumulate_histograms<Key>(first_pass, passes, items, histogram, tile_map.bin_count);
    __syncthreads();  // All atomics are complete before the histogram is read.
    wait_for_tile_map();
    for (int bin = gpu::thread(); bin < total_bin_count; bin += histogram_block_threads) {
      if (const int64_t count = histogram.reduce_replicas(bin, Plus<uint32_t>()); count > 0)
        gpu::atomic_add(&segment.histograms[bin], count);
    }
    __syncthreads();  // The histogram is read before the next segment clears it.
  }
}

/// The launch is programmatic. The previous kernel initializes `tile_map`, or is the pass before `passes`.
template <class Key, class TileMap>
Status launch_histogram(std::span<const Pass> passes, const TileMap& tile_map, Stream stream) {
  PassDigits digits{.pass_count = static_cast<int>(passes.size()), .digits = {}};
  for (int i = 0; i < digits.pass_count; ++i) digits.digits[i] = passes[i].digit;
  const Pass& first_pass = passes.front();

  const DeviceProperties device = gpu::get_device_properties();
  const int64_t block_count =
      clamp(min(first_pass.item_count / (8 * histogram_block_threads), tile_map.max_tile_count), 1,
            max(device.multiprocessors, 1));
  const size_t total_bin_count = passes.size() * tile_map.bin_count;
  // No more counters than items per block, so that clearing them stays cheap. 32 replicas avoid all
  // contention within a warp.
  const auto max_counter_count =
      min<size_t>(device.shared_bytes / sizeof(uint32_t), first_pass.item_count / block_count);
  const auto replica_count =
      static_cast<int>(std::bit_floor(clamp(max_counter_count / total_bin_count, 1, warp_size)));
  const LaunchConfig config{block_count, histogram_block_threads, /*programmatic_launch=*/true,
                            total_bin_count * replica_count * sizeof(uint32_t)};
  return gpu::launch<radix_histogram_kernel<Key, TileMap>>(config, stream, first_pass, digits, tile_map,
                                                           replica_count);
}

}  // namespace segkit::inline SEGKIT_BUILD::radix
