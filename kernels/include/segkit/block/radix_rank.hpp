// Block-wide radix ranking, like CUB's `BlockRadixRankMatch`: the index that each item of a tile has after a
// stable sort by digit.
//
// A warp ranks 32 consecutive items at a time. Lanes find their peers, the lanes with the same digit, by
// ballots, and each warp has a private histogram. There are no atomics, so skewed digits cost nothing extra.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/operators/monoids.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

inline constexpr int max_digit_bits = 9;
inline constexpr int max_bin_count = 1 << max_digit_bits;
inline constexpr int max_pass_count = ceil_div(64, max_digit_bits);
/// Thread t owns bins 2t and 2t + 1, so a block needs this many threads.
inline constexpr int min_block_threads = max_bin_count / 2;

__device__ inline bool owns_bins(int bin_count = max_bin_count) { return 2 * gpu::thread() < bin_count; }

/// The counts or offsets of a thread's two bins.
struct BinPair {
  int64_t even;
  int64_t odd;

  __device__ BinPair operator+(BinPair other) const { return {even + other.even, odd + other.odd}; }
  __device__ BinPair operator-(BinPair other) const { return {even - other.even, odd - other.odd}; }
};

/// Block-wide exclusive scan of bin counts. Barriers are as in `BlockScan`.
template <int BlockThreads>
__device__ BinPair scan_bin_counts(BinPair counts) {
  const int64_t prefix = block_exclusive_scan<BlockThreads>(Plus<int64_t>(), counts.even + counts.odd);
  return {prefix, prefix + counts.even};
}

/// Returns `counts[digit]` plus the number of lower lanes with the same `digit`, and adds the number of lanes
/// with that digit to `counts[digit]`. `counts` is private to the warp.
template <int DigitBits, class Count>
__device__ auto rank_in_warp(Count* counts, uint32_t digit) {
  const uint32_t peers = gpu::match_any<DigitBits>(digit);
  const uint32_t lower_lanes = (1U << gpu::lane()) - 1;
  const auto rank = counts[digit] + __popc(peers & lower_lanes);
  __syncwarp();  // All peers read the count before the last one updates it.
  if ((peers & ~lower_lanes << 1) == 0) counts[digit] = rank + 1;
  __syncwarp();  // The update precedes the reads of the next call.
  return rank;
}

/// A thread's 16-bit ranks, two per register, because registers limit the tile size.
template <int Count>
class PackedRanks {
 public:
  __device__ uint32_t operator[](int i) const {
    return i % 2 == 0 ? pairs_[i / 2] & 0xffff : pairs_[i / 2] >> 16;
  }

  __device__ void add(int i, uint32_t increment) {
    pairs_[i / 2] += increment << (i % 2 * 16);
    gpu::pin_to_register(pairs_[i / 2]);
  }

 private:
  uint32_t pairs_[(Count + 1) / 2] = {};
};

/// Items are in a warp-striped arrangement: each warp holds a contiguous range of the tile.
class BlockRadixRank {
  /// Counts have 16 bits, so one 32-bit addition updates two bins.
  static constexpr int pair_count = max_bin_count / 2;
  using WarpCounts = uint16_t[max_bin_count];

 public:
  static constexpr int get_storage_bytes(int block_threads) {
    return block_threads / warp_size * static_cast<int>(sizeof(WarpCounts));
  }

  /// `storage` is 16-byte aligned shared memory.
  __device__ explicit BlockRadixRank(void* storage) : warp_counts_(static_cast<WarpCounts*>(storage)) {}

  /// Step 1: returns each item's rank among its warp's items with the same digit. `get_digit(i)` returns the
  /// digit of this thread's item i, of at most `digit_bits` bits.
  template <class Tile, class GetDigit>
  __device__ PackedRanks<Tile::items_per_thread> rank_within_warps(const Tile& tile, int digit_bits,
                                                                   GetDigit get_digit) const {
    for (int i = gpu::lane(); i < pair_count / 4; i += warp_size)
      reinterpret_cast<Vec128*>(warp_counts_[gpu::warp()])[i] = {};
    __syncwarp();  // The counts are cleared before any lane reads them.
    if (digit_bits <= 7) return rank_items<7>(tile, get_digit);
    if (digit_bits > 8) return rank_items<max_digit_bits>(tile, get_digit);
    return rank_items<8>(tile, get_digit);
  }

  /// Step 2: replaces each warp's counts by its offsets in the sorted tile. Calls `publish(counts)` as soon
  /// as the tile's counts of this thread's bins are known, and returns where those bins end in the sorted
  /// tile. The block needs a `__syncthreads()` before step 3.
  template <int MaxBlockThreads, class Publish>
  __device__ BinPair scan_warp_counts(int bin_count, Publish publish) const {
    __syncthreads();  // All warps' counts are complete.
    const int warp_count = owns_bins(bin_count) ? static_cast<int>(blockDim.x / warp_size) : 0;
    uint32_t packed_counts = 0;
#pragma unroll 4
    for (int warp = 0; warp < warp_count; ++warp) packed_counts += get_thread_bins(warp);
    const uint32_t even_count = packed_counts & 0xffff;
    publish(BinPair{even_count, packed_counts >> 16});
    const uint32_t both_count = even_count + (packed_counts >> 16);
    const uint32_t begin = block_exclusive_scan<MaxBlockThreads>(Plus<uint32_t>(), both_count);
    uint32_t packed_offsets = begin + ((begin + even_count) << 16);
#pragma unroll 4
    for (int warp = 0; warp < warp_count; ++warp) {
      const uint32_t counts = get_thread_bins(warp);
      get_thread_bins(warp) = packed_offsets;
      packed_offsets += counts;
    }
    return {begin + even_count, begin + both_count};
  }

  /// Step 3: an item's index in the sorted tile is its rank from step 1 plus this offset.
  __device__ uint32_t get_warp_offset(uint32_t digit) const { return warp_counts_[gpu::warp()][digit]; }

 private:
  template <int DigitBits, class Tile, class GetDigit>
  __device__ PackedRanks<Tile::items_per_thread> rank_items(const Tile& tile, GetDigit get_digit) const {
    static_assert(Tile::max_block_threads * Tile::items_per_thread <= UINT16_MAX);
    PackedRanks<Tile::items_per_thread> ranks;
    tile.for_each_item(
        [&](int i) { ranks.add(i, rank_in_warp<DigitBits>(warp_counts_[gpu::warp()], get_digit(i))); });
    return ranks;
  }

  /// The counts of this thread's two bins in the histogram of `warp`, as one word.
  __device__ uint32_t& get_thread_bins(int warp) const {
    return reinterpret_cast<uint32_t*>(warp_counts_[warp])[gpu::thread()];
  }

  WarpCounts* warp_counts_;
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
