// The `ScanPolicy` of `scan` (device/scan/policy.hpp). Its tiles are those of the merge path, so empty
// segments are balanced like items. A tile's aggregate is its carry-out: the reduction of the items after its
// last segment end.
#pragma once

#include "segkit/core/input.hpp"
#include "segkit/core/validation.hpp"
#include "segkit/device/merge_path/tile.hpp"
#include "segkit/device/scan/policy.hpp"
#include "segkit/device/scan/scanned_outputs.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan {

template <class P>
struct Policy : SegmentedScanPolicy<typename P::Reducer> {
  using Aggregate = typename Policy::Aggregate;
  using Element = StorageType<typename P::Reducer>;
  using Tile = SingleColumnTile<Element, sizeof(Element) <= 8 ? 256 : 128, /*VectorsPerThread=*/7>;
  /// Limits the built-in reducers, which are those with `is_safe_on_padding`, to 80 registers. A user's
  /// `Fold` is not limited.
  static constexpr int min_blocks_per_sm =
      P::Reducer::is_safe_on_padding ? get_occupancy_for_registers(80, Tile::block_threads) : 1;

  using DeferredOutputs = DeferredLeadingSegment<Tile, typename P::Reducer>;

  P problem;
  TilePartition partition;
  int64_t tile_count;

  Policy(Arena& arena, const P& problem)
      : Policy::SegmentedScanPolicy(problem.reducer),
        problem(problem),
        partition(arena, problem, Tile(), problem.items * sizeof(typename P::Result)),
        tile_count(partition.path.tile_count) {}

  Status launch_setup(Stream stream) const {
    SEGKIT_TRY(clear_fault(problem.fault, stream));
    return partition.launch(stream);
  }
  bool has_setup_kernel() const { return partition.uses_partition_kernel(); }

  /// With at most `Tile::capacity` segments, a tile's items are close to `get_uniform_range(tile_index)`, so
  /// they can be prefetched before any search. With many, the estimate is poor, and the prefetches would
  /// delay the loads of the search.
  __device__ void prefetch_initial_tile(int64_t tile_index) const {
    if constexpr (std::is_pointer_v<typename P::Values>) {
      const Range items = get_uniform_range(tile_index);
      if (problem.segments > Tile::capacity || partition.coordinates != nullptr) return;
      // Block i prefetches the i-th KiB of the offsets, which the searches of all blocks read.
      problem.offsets.prefetch_chunk(tile_index, problem.segments);
      gpu::prefetch(problem.values + items.begin, items.size() * sizeof(typename P::Item));
    }
  }

  __device__ void prefetch_tile(int64_t tile_index) const {
    if constexpr (std::is_pointer_v<typename P::Values>) {
      if (partition.coordinates == nullptr) return prefetch_initial_tile(tile_index);
      const Coordinate begin = partition.coordinates[tile_index];
      const Coordinate end = partition.coordinates[tile_index + 1];
      if (!partition.path.is_valid_tile(begin, end)) return;
      gpu::prefetch(problem.values + begin.row, (end.row - begin.row) * sizeof(typename P::Item));
      problem.offsets.prefetch({begin.segment, end.segment});
    }
  }

  /// Returns the items that the tile would have if segment ends had no weight. These ranges cover all items,
  /// and are empty for the last tiles.
  __device__ Range get_uniform_range(int64_t tile_index) const {
    const int64_t begin = min(tile_index * partition.path.tile_size, problem.items);
    return {begin, min(begin + partition.path.tile_size, problem.items)};
  }

  class Agent {
   public:
    __device__ Agent(const Policy& policy, int64_t tile_index, bool /*is_write_heavy*/ = true)
        : problem_(policy.problem),
          uniform_range_(policy.get_uniform_range(tile_index)),
          tile_(Tile(), problem_, policy.partition, tile_index),
          block_scan_(problem_.reducer, tile_.get_storage()) {}

    /// Scans the tile in shared memory. A tile with invalid offsets returns the identity with a boundary, so
    /// that later look-backs stop at it.
    __device__ Aggregate reduce_tile() {
      const auto& reducer = problem_.reducer;
      Aggregate aggregate{reducer.total().identity(), true};
      offsets_valid_ =
          tile_.process_items(tile_.flag_tile_segments(), [&](const auto& items, uint32_t tail_flags) {
            // `flag_segments` always flags the tile's last row, which would reset the carry-out. Clear that
            // flag.
            const unsigned last = tile_.end() - 1 - Tile().first_row();
            if (last < Tile::items_per_thread) tail_flags &= ~(1U << last);
            const auto carry_out =
                block_scan_.scan(items, tail_flags, tile_.begin(), tile_.end(), problem_.exclusive).value;
            tile_.visit_offsets([&](auto* offsets, int segment_count) {
              // If a segment really ends at the last row, the carry-out stays the identity.
              if (tile_.to_tile_row(offsets[segment_count]) < tile_.end())
                aggregate.value = reducer.promote(carry_out, 0);
              aggregate.has_boundary = segment_count > 0;
              leading_end_ = segment_count > 0 ? tile_.to_tile_row(offsets[1]) : tile_.end();
            });
          });
      return aggregate;
    }

    /// A scan stores one output per item.
    __device__ static bool is_write_heavy() { return true; }

    __device__ ScannedTile<Tile, typename P::Reducer> get_scanned_tile() const {
      const int begin = tile_.begin();
      return {block_scan_.results() + begin, problem_.results + tile_.tile_base() + begin,
              offsets_valid_ ? leading_end_ - begin : 0, tile_.end() - begin};
    }

    __device__ void store_outputs(const Aggregate& exclusive_prefix) const {
      get_scanned_tile().store_leading_segment(problem_.reducer, exclusive_prefix.value);
      store_remainder();
    }

    /// The work that needs no exclusive prefix: stores the outputs after the leading segment, copies the
    /// items outside all segments, and reports invalid offsets.
    __device__ void store_remainder() const {
      if (offsets_valid_) {
        get_scanned_tile().store_remainder();
      } else {
        problem_.offsets.report_first_error(tile_.segments(), problem_.items, problem_.fault);
      }
      copy_uncovered_items({uniform_range_.begin, min(uniform_range_.end, problem_.offsets[0])});
      copy_uncovered_items(
          {max(uniform_range_.begin, problem_.offsets[problem_.segments]), uniform_range_.end});
    }

   private:
    /// Items before the first offset or after the last are in no tile of the merge path, and pass through
    /// unchanged. Each tile copies those in its uniform range.
    __device__ void copy_uncovered_items(Range items) const {
      if (items.begin >= items.end) return;
      for_each_coalesced<Tile::block_threads>(items.begin, items.size(), [&](int index) {
        problem_.results[items.begin + index] =
            problem_.reducer.transform(load_element(problem_.values, items.begin + index), 0);
      });
    }

    const P& problem_;
    Range uniform_range_;
    MergePathTile<OffsetTile<Tile, P>> tile_;
    BlockSegmentedScan<Tile, typename P::Reducer> block_scan_;
    bool offsets_valid_ = false;
    int leading_end_ = 0;  ///< The tile row after the leading segment.
  };
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan
