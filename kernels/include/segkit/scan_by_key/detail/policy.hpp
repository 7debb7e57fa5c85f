// The `ScanPolicy` of `scan_by_key` (device/scan/policy.hpp). A tile's aggregate is its carry-out: the
// reduction of the items after its last run tail.
#pragma once

#include "segkit/device/scan/keyed_policy.hpp"
#include "segkit/device/scan/scanned_outputs.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key {

template <class P>
struct Policy : KeyedScanPolicy<P, typename P::Reducer::Item, StorageType<typename P::Reducer>>,
                SegmentedScanPolicy<typename P::Reducer> {
  using Aggregate = typename Policy::Aggregate;
  using DeferredOutputs = DeferredLeadingSegment<typename Policy::Tile, typename P::Reducer>;
  static constexpr int min_blocks_per_sm =
      P::runs_user_code ? 1 : get_occupancy_for_registers(96, Policy::Tile::block_threads);

  Policy(Arena&, const P& problem)
      : Policy::KeyedScanPolicy(problem, sizeof(typename P::Result)),
        Policy::SegmentedScanPolicy(problem.reducer) {}

  class Agent {
   public:
    __device__ Agent(const Policy& policy, int64_t tile_index, bool /*is_write_heavy*/ = true)
        : problem_(policy.problem),
          tile_(policy, tile_index, /*is_write_heavy=*/true),
          block_scan_(problem_.reducer, Policy::get_value_storage()) {}

    __device__ Aggregate reduce_tile() {
      const uint32_t tail_flags = tile_.flag_key_tails(problem_);
      const auto items = tile_.values.load_blocked();
      const auto aggregate = block_scan_.scan(items, tail_flags, 0, tile_.range.count, problem_.exclusive);
      has_boundary_ = aggregate.has_boundary;
      return {problem_.reducer.promote(aggregate.value, 0), aggregate.has_boundary};
    }

    /// A scan stores one output per item.
    __device__ static bool is_write_heavy() { return true; }

    __device__ ScannedTile<typename Policy::Tile, typename P::Reducer> get_scanned_tile() const {
      const int count = tile_.range.count;
      return {block_scan_.results(), problem_.results + tile_.range.begin,
              has_boundary_ ? block_scan_.leading_segment_end() : count, count};
    }

    __device__ void store_remainder() const { get_scanned_tile().store_remainder(); }

    __device__ void store_outputs(const Aggregate& exclusive_prefix) const {
      get_scanned_tile().store_leading_segment(problem_.reducer, exclusive_prefix.value);
      store_remainder();
    }

   private:
    const P& problem_;
    typename Policy::LoadedTile tile_;
    BlockSegmentedScan<typename Policy::Tile, typename P::Reducer> block_scan_;
    bool has_boundary_ = false;
  };
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan_by_key
