// A tile in shared memory, sorted by digit, and its scatter to global memory.
#pragma once

#include "segkit/block/radix_rank.hpp"
#include "segkit/device/radix/tile.hpp"

namespace segkit::inline SEGKIT_BUILD::radix {

/// In shared memory, the keys follow this struct and the values follow the keys. `BlockRadixRank` uses the
/// values' storage until the keys are stored.
template <class Tile>
struct SortedTile {
  using Key = typename Tile::Key;
  using Value = typename Tile::Value;
  static constexpr int value_bytes = Tile::has_values ? sizeof(Value) : 0;

  int64_t
      relative_offsets[max_bin_count];  ///< An item's global destination minus its index in the sorted tile.
  uint16_t bin_ends[max_bin_count];     ///< In the sorted tile.

  static constexpr size_t get_storage_bytes(int block_threads, int tile_size) {
    return sizeof(SortedTile) + tile_size * sizeof(Key) +
           max(tile_size * value_bytes, BlockRadixRank::get_storage_bytes(block_threads));
  }

  __device__ Key* keys() { return reinterpret_cast<Key*>(this + 1); }
  __device__ Value* get_values(int tile_size) { return reinterpret_cast<Value*>(keys() + tile_size); }

  // Each thread sets and reads its own two bins.

  __device__ void set_bin_ends(BinPair ends) { store_pair(bin_ends, ends); }
  __device__ BinPair get_bin_counts() const {
    return owns_bins() ? load_pair(bin_ends) - get_bin_begins() : BinPair{};
  }

  /// Stores the global destination of each bin's first item. Once the bin ends are set too,
  /// `compute_relative_offsets` subtracts the bins' starts in the tile.
  __device__ void set_global_offsets(BinPair offsets) { store_pair(relative_offsets, offsets); }
  __device__ void compute_relative_offsets() {
    if (owns_bins()) store_pair(relative_offsets, load_pair(relative_offsets) - get_bin_begins());
  }

  __device__ int64_t get_destination(const Pass& pass, uint32_t rank) {
    return rank + relative_offsets[pass.digit.extract(keys()[rank])];
  }

  /// Each warp stores the range of the sorted tile that matches the range that it loaded.
  __device__ void scatter(const Pass& pass, const Tile& tile, int tile_size, bool use_aligned_bin_stores) {
    const Value* const values = get_values(tile_size);
    const int begin = tile.warp_begin();
    const int end = min(tile.warp_end(), tile.count());
    pass.visit_outputs<Tile>([&](auto out_keys, [[maybe_unused]] auto* out_values) {
      constexpr bool has_keys = std::is_pointer_v<decltype(out_keys)>;
      // Stores item `rank + immediate`. `immediate` is a constant, and folds into the instructions' offsets.
      const auto store_item = [&](uint32_t rank, int64_t offset, int immediate) {
        if constexpr (!supports_key_narrowing<Key>) {
          (out_keys + rank + offset)[immediate] = (keys() + rank)[immediate];
        } else if constexpr (has_keys) {
          (out_keys + rank + offset)[immediate] = (keys() + rank)[immediate] >> pass.dropped_bits;
        }
        if constexpr (Tile::has_values) (out_values + rank + offset)[immediate] = (values + rank)[immediate];
      };
      if constexpr (has_keys && Tile::has_values) {
        if (use_aligned_bin_stores) return scatter_by_bin(pass, begin, end, store_item);
      }
      constexpr int batch_items = Tile::batch_size * warp_size;
      int rank = begin + gpu::lane();
#pragma unroll 1
      for (; rank - gpu::lane() + batch_items <= end; rank += batch_items) {
#pragma unroll
        for (int immediate = 0; immediate < batch_items; immediate += warp_size)
          store_item(rank, relative_offsets[pass.digit.extract((keys() + rank)[immediate])], immediate);
      }
#pragma unroll 1
      for (; rank < end; rank += warp_size)
        store_item(rank, relative_offsets[pass.digit.extract(keys()[rank])], 0);
    });
  }

 private:
  __device__ static int get_even_bin() { return 2 * gpu::thread(); }
  __device__ static BinPair load_pair(const auto* bins) {
    return {bins[get_even_bin()], bins[get_even_bin() + 1]};
  }

  __device__ static void store_pair(auto* bins, BinPair pair) {
    if (!owns_bins()) return;
    bins[get_even_bin()] = pair.even;
    bins[get_even_bin() + 1] = pair.odd;
  }

  __device__ BinPair get_bin_begins() const {
    return {get_even_bin() == 0 ? 0 : bin_ends[get_even_bin() - 1], bin_ends[get_even_bin()]};
  }

  /// Stores one bin at a time, with each warp-wide store aligned to 32 elements of the output. That leaves
  /// lanes idle, but splits no 32-byte sector between two stores except at a bin's ends. Partial sector
  /// writes are slow.
  template <class StoreItem>
  __device__ void scatter_by_bin(const Pass& pass, int begin, int end, StoreItem store_item) {
    if (begin >= end) return;
    for (uint32_t bin = pass.digit.extract(keys()[begin]); begin < end; ++bin) {
      const int bin_end = min<int>(bin_ends[bin], end);
      const int64_t offset = relative_offsets[bin];
      // This lane's rank in the second aligned store. Its destination modulo 32 is the lane index.
      const int second_store_rank =
          begin - (static_cast<int>(offset + begin) & (warp_size - 1)) + warp_size + gpu::lane();
      if (second_store_rank - warp_size >= begin && second_store_rank - warp_size < bin_end)
        store_item(second_store_rank, offset, -warp_size);
      if (second_store_rank < bin_end) store_item(second_store_rank, offset, 0);
#pragma unroll 1
      for (int rank = second_store_rank + warp_size; rank < bin_end; rank += warp_size)
        store_item(rank, offset, 0);
      begin = bin_end;
    }
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::radix
