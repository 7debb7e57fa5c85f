// Computes each tile's global bin offsets before the scatter, with an upsweep kernel and a scan kernel.
//
// That reads the keys a second time, but no block of the scatter waits for another. Tiles are counted in at
// most 512 chunks of consecutive tiles, which keeps the scan small.
#pragma once

#include "segkit/block/radix_rank.hpp"
#include "segkit/core/arena.hpp"
#include "segkit/core/device_predicate.hpp"
#include "segkit/device/radix/tile.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

struct DigitOffsets {
  static constexpr int max_chunk_count = 512;

  int tile_size;
  int64_t tile_count;
  int tiles_per_chunk;
  int chunk_count;
  int bin_count;                     ///< The row length of the three tables.
  uint32_t* tile_offsets;            ///< [tile][bin]: the bin's items in the earlier tiles of the same chunk.
  uint32_t* chunk_inclusive_counts;  ///< [chunk][bin]: the chunk's items in this bin and all lower bins.
  int64_t* chunk_offsets;            ///< [chunk][bin]: the destination of the chunk's first item in the bin.
  DevicePredicate predicate;         ///< If false, all kernels of the pass exit at once.

  DigitOffsets(Arena& arena, int64_t item_count, int tile_size, int digit_bits)
      : tile_size(tile_size),
        tile_count(ceil_div(item_count, tile_size)),
        tiles_per_chunk(max<int64_t>(ceil_div(tile_count, max_chunk_count), 1)),
        chunk_count(ceil_div(tile_count, tiles_per_chunk)),
        bin_count(1 << digit_bits),
        tile_offsets(arena.allocate<uint32_t>(tile_count * bin_count)),
        chunk_inclusive_counts(
            arena.allocate<uint32_t>(min<int64_t>(tile_count, max_chunk_count) * bin_count)),
        chunk_offsets(arena.allocate<int64_t>(min<int64_t>(tile_count, max_chunk_count) * bin_count)) {}

  /// Returns the destination of the tile's first item in `bin`.
  __device__ int64_t get_offset(uint32_t tile_index, int bin) const {
    return chunk_offsets[tile_index / tiles_per_chunk * bin_count + bin] +
           tile_offsets[int64_t{tile_index} * bin_count + bin];
  }
};

/// One block per chunk.
template <class Key>
__global__ __launch_bounds__(min_block_threads,
                             1024 / min_block_threads) void radix_upsweep_kernel(Pass pass,
                                                                                 DigitOffsets offsets) {
  // `Subtile::capacity()` equals the default tile size for values of at most 4 bytes. Otherwise a tile's last
  // subtile may be partial.
  using Subtile = Tile<Key, KeysOnly, min_block_threads, sizeof(Key) == 4 ? 24 : 16>;
  SEGKIT_SHARED(uint32_t, counts, max_bin_count);
  gpu::trigger_dependent_launch();
  const int bin_count = pass.digit.bin_count();
  for (int bin = gpu::thread(); bin < max_bin_count; bin += min_block_threads) counts[bin] = 0;
  gpu::grid_dependency_sync();
  if (!offsets.predicate.is_true()) return;

  const int64_t first_tile = int64_t{blockIdx.x} * offsets.tiles_per_chunk;
  const int64_t end_tile = min(first_tile + offsets.tiles_per_chunk, offsets.tile_count);
  for (int64_t tile_index = first_tile; tile_index < end_tile; ++tile_index) {
    for (int bin = gpu::thread(); bin < bin_count; bin += min_block_threads)
      offsets.tile_offsets[tile_index * offsets.bin_count + bin] = counts[bin];
    for (Range items = get_tile_range({0, pass.item_count}, tile_index, offsets.tile_size); items.size() > 0;
         items.begin += Subtile::capacity()) {
      const Subtile subtile(items);
      const auto keys = subtile.load_keys(pass);
      __syncthreads();  // `counts` is copied to `tile_offsets` before this tile adds to it.
      subtile.for_each_item([&](int i) { gpu::atomic_add(&counts[pass.digit.extract(keys[i])], 1U); });
      if (subtile.padding_count() > 0 &&
          gpu::thread() == 0)  // The padding keys were counted in the last bin.
        gpu::atomic_add(&counts[bin_count - 1], 0U - subtile.padding_count());
    }
    __syncthreads();  // The tile's atomics are complete before `counts` is read.
  }

  const int even = 2 * gpu::thread();
  uint32_t sum = block_exclusive_scan<min_block_threads>(
      Plus<uint32_t>(), even < bin_count ? counts[even] + counts[even + 1] : 0);
  for (int bin = even; bin < min(even + 2, bin_count); ++bin)
    offsets.chunk_inclusive_counts[blockIdx.x * offsets.bin_count + bin] = sum += counts[bin];
}

/// One warp per bin. A chunk's items in the bin follow all items in lower bins, and the items of earlier
/// chunks in the same bin.
template <class = void>  // A template, so that the header can define it.
__global__ void radix_scan_kernel(DigitOffsets offsets) {
  constexpr int chunks_per_lane = DigitOffsets::max_chunk_count / warp_size;
  gpu::trigger_dependent_launch();
  gpu::grid_dependency_sync();
  if (!offsets.predicate.is_true()) return;
  const auto get_index = [&](int i) {
    return (gpu::lane() * chunks_per_lane + i) * offsets.bin_count + blockIdx.x;
  };
  const int valid_count = offsets.chunk_count - gpu::lane() * chunks_per_lane;

  uint32_t inclusive[chunks_per_lane];
  uint32_t exclusive[chunks_per_lane];
#pragma unroll
  for (int i = 0; i < chunks_per_lane; ++i) {
    inclusive[i] = i < valid_count ? offsets.chunk_inclusive_counts[get_index(i)] : 0;
    exclusive[i] = i < valid_count && blockIdx.x > 0 ? offsets.chunk_inclusive_counts[get_index(i) - 1] : 0;
  }
  int64_t in_lower_bins = 0;
  int64_t in_bin = 0;
#pragma unroll
  for (int i = 0; i < chunks_per_lane; ++i) {
    in_lower_bins += exclusive[i];
    in_bin += inclusive[i] - exclusive[i];
  }
  int64_t offset = warp_reduce(Plus<int64_t>(), in_lower_bins) + warp_scan(Plus<int64_t>(), in_bin) - in_bin;
#pragma unroll
  for (int i = 0; i < chunks_per_lane; ++i) {
    if (i < valid_count) offsets.chunk_offsets[get_index(i)] = offset;
    offset += inclusive[i] - exclusive[i];
  }
}

template <class = void>
Status launch_radix_scan(const Pass& pass, const DigitOffsets& offsets, Stream stream) {
  return gpu::launch<radix_scan_kernel<>>({pass.digit.bin_count(), warp_size, /*programmatic_launch=*/true},
                                          stream, offsets);
}

/// Fills `offsets` for one pass.
template <class Key>
Status launch_upsweep(const Pass& pass, const DigitOffsets& offsets, Stream stream) {
  const bool follows_kernel = pass.index > 0 || offsets.predicate.flag != nullptr;
  SEGKIT_TRY(gpu::launch<radix_upsweep_kernel<Key>>(
      {offsets.chunk_count, min_block_threads, /*programmatic_launch=*/follows_kernel}, stream, pass,
      offsets));
  return launch_radix_scan(pass, offsets, stream);
}

/// An `OffsetPolicy` of scatter.hpp. `launch_upsweep` must precede each pass.
struct UpsweepOffsets {
  static constexpr bool uses_look_back = false;
  static constexpr bool host_knows_tile_count = true;

  DigitOffsets offsets;

  UpsweepOffsets(Arena& arena, int64_t item_count, int tile_size, int digit_bits)
      : offsets(arena, item_count, tile_size, digit_bits) {}

  __host__ __device__ int tile_size() const { return offsets.tile_size; }
  int64_t get_block_count(int64_t /*resident_block_count*/) const { return offsets.tile_count; }

  __device__ static uint32_t acquire_first_tile(const Pass&) {
    gpu::trigger_dependent_launch();
    gpu::grid_dependency_sync();
    return blockIdx.x;
  }

  __device__ bool is_enabled() const { return offsets.predicate.is_true(); }
  __device__ uint32_t tile_count() const { return offsets.tile_count; }
  __device__ Range get_tile_items(const Pass& pass, uint32_t tile_index) const {
    return get_tile_range({0, pass.item_count}, tile_index, offsets.tile_size);
  }

  /// Returns the tile's global offsets of this thread's two bins.
  __device__ BinPair get_global_offsets(const Pass& pass, uint32_t tile_index) const {
    const int even = 2 * gpu::thread();
    return {even < pass.digit.bin_count() ? offsets.get_offset(tile_index, even) : 0,
            even + 1 < pass.digit.bin_count() ? offsets.get_offset(tile_index, even + 1) : 0};
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
