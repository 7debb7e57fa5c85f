// The scatter (downsweep) kernel of a radix pass: ranks each tile, sorts it in shared memory, and stores it.
//
// Stored directly from registers, a warp's 32 items would go to 32 different sectors. After the local sort,
// consecutive lanes store consecutive items of one bin, so the stores are coalesced.
//
// An `OffsetPolicy` assigns tiles to blocks and supplies each tile's global bin offsets: upsweep.hpp computes
// them in earlier kernels, and onesweep.hpp by look-back.
#pragma once

#include "segkit/device/radix/sorted_tile.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

/// As many of the largest blocks as fit in the shared memory of an sm_90 SM, at 64 registers per thread.
template <class Tile>
inline constexpr int scatter_blocks_per_sm =
    clamp<int>(225 * 1024 /
                   SortedTile<Tile>::get_storage_bytes(Tile::max_block_threads,
                                                       Tile::max_block_threads* Tile::items_per_thread),
               1, 1024 / Tile::max_block_threads);

/// Whether a pass's output exceeds L2. Only then are partial sector writes slow.
template <class Tile>
bool exceeds_l2(int64_t item_count) {
  return item_count * (sizeof(typename Tile::Key) + SortedTile<Tile>::value_bytes) >
         gpu::get_device_properties().l2_bytes;
}

/// Returns the items per tile. Smaller blocks let one block's loads overlap another's ranking. But with many
/// bins, only a large tile has enough items per bin to fill sectors, and large tiles also shorten the
/// look-back. A small input gets partial tiles, to spread it over more SMs.
template <class Tile>
int select_tile_size(int64_t item_count, int digit_bits, bool uses_look_back = false) {
  constexpr int default_size = min_block_threads * Tile::items_per_thread;
  constexpr int large_size = Tile::max_block_threads * Tile::items_per_thread;
  const DeviceProperties device = gpu::get_device_properties();
  const int64_t items_per_block = item_count / max(2 * device.multiprocessors, 1);
  // Below two batches per thread, the per-tile offset tables would be large relative to the items.
  if (items_per_block < default_size) return min(2 * Tile::batch_size * min_block_threads, default_size);
  const bool large_fits =
      SortedTile<Tile>::get_storage_bytes(Tile::max_block_threads, large_size) < device.shared_bytes;
  const bool prefers_large =
      digit_bits >= 8 && items_per_block >= large_size && (uses_look_back || exceeds_l2<Tile>(item_count));
  return prefers_large && large_fits ? large_size : default_size;
}

/// Prefetches this tile's values, which are loaded after the ranking, and the keys of the tile 4 MiB ahead.
/// At a greater distance, the prefetches would evict sectors that are still being written.
template <class Tile, class OffsetPolicy>
__device__ void prefetch_inputs(const Pass& pass, const OffsetPolicy& offset_policy, uint32_t tile_index,
                                Range items) {
  constexpr int distance_bytes = 4 << 20;
  constexpr int item_bytes = sizeof(typename Tile::Key) + SortedTile<Tile>::value_bytes;
  if (gpu::thread() != 0) return;
  if (Tile::has_values) prefetch(pass.values, items);
  const uint32_t later_tile = tile_index + distance_bytes / item_bytes / offset_policy.tile_size();
  if (later_tile < offset_policy.tile_count())
    prefetch(pass.keys, offset_policy.get_tile_items(pass, later_tile));
}

template <class Tile, class OffsetPolicy>
__device__ void scatter_tile(const Pass& pass, const OffsetPolicy& offset_policy, uint32_t tile_index,
                             bool use_aligned_bin_stores) {
  SortedTile<Tile>& sorted = *gpu::get_dynamic_shared<SortedTile<Tile>>();
  const BlockRadixRank ranker(sorted.get_values(offset_policy.tile_size()));
  const Range items = offset_policy.get_tile_items(pass, tile_index);
  const Tile tile(items);

  // 1. Load the keys.
  auto keys = tile.load_keys(pass);
  if constexpr (!OffsetPolicy::uses_look_back)
    sorted.set_global_offsets(offset_policy.get_global_offsets(pass, tile_index));
  prefetch_inputs<Tile>(pass, offset_policy, tile_index, items);

  // 2. Rank them, and publish the tile's histogram for the look-back of later tiles.
  auto ranks = ranker.rank_within_warps(tile, pass.digit.bit_count,
                                        [&](int i) { return pass.digit.extract(keys[i]); });
  sorted.set_bin_ends(ranker.scan_warp_counts<Tile::max_block_threads>(
      pass.digit.bin_count(), [&]([[maybe_unused]] BinPair counts) {
        if constexpr (OffsetPolicy::uses_look_back) offset_policy.publish_counts(pass, tile_index, counts);
      }));
  __syncthreads();  // The warp offsets are written before they are read.

  // 3. Sort the keys and values in shared memory. Two loops, because the compiler cannot move a shared-memory
  // load above a store.
  tile.for_each_item([&](int i) {
    gpu::pin_to_register(keys[i]);
    ranks.add(i, ranker.get_warp_offset(pass.digit.extract(keys[i])));
  });
  tile.for_each_item([&](int i) { sorted.keys()[ranks[i]] = keys[i]; });
  if constexpr (Tile::has_values) {
    const auto values = tile.load_values(pass);
    __syncthreads();  // The values overwrite the ranker's storage.
    tile.for_each_item([&](int i) { sorted.get_values(offset_policy.tile_size())[ranks[i]] = values[i]; });
  }

  // 4. Look back as late as possible, and store.
  if constexpr (OffsetPolicy::uses_look_back) {
    sorted.set_global_offsets(offset_policy.template compute_global_offsets<Tile::max_block_threads>(
        pass, tile_index, sorted.get_bin_counts()));
  }
  sorted.compute_relative_offsets();
  __syncthreads();  // The sorted tile and its offsets are complete.

  if constexpr (std::is_same_v<typename Tile::Value, WriteDestinations>) {
    tile.store(static_cast<uint32_t*>(pass.out_values.data),
               [&](int i) { return sorted.get_destination(pass, ranks[i]); });
  }
  sorted.scatter(pass, tile, offset_policy.tile_size(), use_aligned_bin_stores);
}

/// If only the device knows the tile count, the grid may be larger or smaller than it, so blocks loop.
template <class Tile, class OffsetPolicy>
__global__ __launch_bounds__(Tile::max_block_threads, scatter_blocks_per_sm<Tile>) void radix_scatter_kernel(
    Pass pass, OffsetPolicy offset_policy, bool use_aligned_bin_stores) {
  uint32_t tile_index = offset_policy.acquire_first_tile(pass);
  if constexpr (!OffsetPolicy::uses_look_back) {
    if (!offset_policy.is_enabled()) return;
  }
  if constexpr (OffsetPolicy::host_knows_tile_count) {
    scatter_tile<Tile>(pass, offset_policy, tile_index, use_aligned_bin_stores);
  } else {
    for (; tile_index < offset_policy.tile_count(); tile_index = offset_policy.acquire_next_tile(pass))
      scatter_tile<Tile>(pass, offset_policy, tile_index, use_aligned_bin_stores);
  }
}

template <class Tile, class OffsetPolicy>
Status launch_scatter(const Pass& pass, const OffsetPolicy& offset_policy, Stream stream) {
  const int tile_size = offset_policy.tile_size();
  const int block_threads =
      tile_size > min_block_threads * Tile::items_per_thread ? Tile::max_block_threads : min_block_threads;
  const int64_t block_count = offset_policy.get_block_count(scatter_blocks_per_sm<Tile> *
                                                            gpu::get_device_properties().multiprocessors);
  const LaunchConfig config{block_count, block_threads, /*programmatic_launch=*/true,
                            SortedTile<Tile>::get_storage_bytes(block_threads, tile_size)};
  const bool use_aligned_bin_stores =
      tile_size >> pass.digit.bit_count < 2 * warp_size && exceeds_l2<Tile>(pass.item_count);
  return gpu::launch<radix_scatter_kernel<Tile, OffsetPolicy>>(config, stream, pass, offset_policy,
                                                               use_aligned_bin_stores);
}

}  // namespace segkit::inline SEGKIT_BUILD::radix
