// The `ScanPolicy` of `reduce_by_key` (device/scan/policy.hpp). A tile stores the results of the runs that
// end in it, and the key of the run after each of those. Its exclusive prefix supplies the output offset, and
// the carry-in of its first run.
#pragma once

#include "segkit/block/compact.hpp"
#include "segkit/device/scan/compacted_outputs.hpp"
#include "segkit/device/scan/keyed_policy.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce_by_key {

/// The aggregate of a contiguous range of items.
template <class Total>
struct RunAggregate {
  int64_t run_count;       ///< The runs that end in the range.
  int64_t open_run_begin;  ///< If `run_count > 0`, the index of the item after the last run tail.
  Total carry_out;         ///< The reduction of the items after the last run tail.
};

/// Like CUB's operator of the same name.
template <class Monoid>
struct ReduceBySegmentOp {
  using Value = RunAggregate<typename Monoid::Value>;

  Monoid combine;

  __device__ Value identity() const { return {0, 0, combine.identity()}; }
  __device__ Value operator()(const Value& left, const Value& right) const {
    if (right.run_count > 0) return {left.run_count + right.run_count, right.open_run_begin, right.carry_out};
    return {left.run_count, left.open_run_begin, combine(left.carry_out, right.carry_out)};
  }
};

/// With partials wider than the keys, seven vectors are too few items to amortize a tile's scan and
/// look-back.
template <class P>
constexpr int select_vectors_per_thread() {
  constexpr size_t key_bytes = sizeof(typename P::Key);
  constexpr size_t value_bytes = sizeof(StorageType<typename P::Reducer>);
  if (value_bytes == 16 && (key_bytes == 4 || key_bytes == 8)) return 10;
  return value_bytes == 8 && key_bytes == 4 ? 9 : 7;
}

template <class P>
struct Policy : KeyedScanPolicy<P, typename P::Reducer::Item, StorageType<typename P::Reducer>,
                                select_vectors_per_thread<P>()> {
  using Reducer = typename P::Reducer;
  using Tile = typename Policy::Tile;
  using Aggregate = RunAggregate<typename Reducer::Total>;

  ReduceBySegmentOp<std::remove_cvref_t<decltype(std::declval<Reducer>().total())>> scan_op;

  Policy(Arena&, const P& problem)
      : Policy::KeyedScanPolicy(problem, sizeof(typename P::Key) + sizeof(typename P::Result)),
        scan_op{problem.reducer.total()} {}

  static constexpr bool is_segmented = false;  // The output offset depends on every earlier tile.
  __device__ static bool has_segment_boundary(const Aggregate&) { return false; }

  /// The items [begin, end) of one run, relative to the tile. An earlier tile stores the key of a tile's
  /// first run, and a later tile stores the result of its last run.
  struct Output {
    typename Reducer::Partial partial;
    typename P::Key key;
    uint16_t begin;
    uint16_t end;
  };
  using DeferredOutputs = DeferredCompaction<Output, Tile>;

  __device__ void store_output(const OutputIndex& index, const Aggregate& prefix,
                               const Output& output) const {
    const P& problem = this->problem;
    const Reducer& reducer = problem.reducer;
    const int64_t tile_base = index.tile_index * Tile::capacity;
    const int64_t run = prefix.run_count + index.index_in_tile;
    const auto aggregate = reducer.promote(output.partial, tile_base);
    if (index.index_in_tile == 0) {
      problem.results[run] = reducer.finalize(reducer.total()(prefix.carry_out, aggregate),
                                              {prefix.open_run_begin, tile_base + output.end});
      if (run == 0) problem.out_keys[0] = load_element(problem.keys, 0);
    } else if (index.is_last_in_input) {
      *problem.count = run;
    } else {
      problem.out_keys[run] = output.key;
      if (!index.is_last_in_tile)
        problem.results[run] =
            reducer.finalize(aggregate, {tile_base + output.begin, tile_base + output.end});
    }
  }

  class Agent {
   public:
    __device__ Agent(const Policy& policy, int64_t tile_index, bool is_write_heavy = false)
        : policy_(policy),
          tile_index_(tile_index),
          tile_(policy, tile_index, is_write_heavy),
          block_reduce_(Tile(), policy.problem.reducer, Policy::get_value_storage()) {}

    __device__ Aggregate reduce_tile() {
      const uint32_t tail_flags = tile_.flag_key_tails(policy_.problem);
      const auto items = tile_.values.load_blocked();
      // Its barrier also ensures that all values are in registers before the partials overwrite them.
      run_tails_.rank_flags(Tile(), tail_flags);
      const auto carry_out =
          block_reduce_.reduce(items, tail_flags, 0, tile_.range.count).get_block_aggregate().value;
      const int64_t tile_base = tile_.range.begin;
      const int run_count = run_tails_.count();
      return {run_count, run_count > 0 ? tile_base + run_tails_.get_row(run_count - 1) + 1 : 0,
              policy_.problem.reducer.promote(carry_out, tile_base)};
    }

    /// One per run that ends in the tile, plus one for the key of the run after the last of those.
    __device__ int output_count() const { return run_tails_.count() > 0 ? run_tails_.count() + 1 : 0; }
    __device__ bool is_write_heavy() const { return has_dense_output<Tile>(output_count()); }

    __device__ Output get_output(int index) const {
      const uint16_t begin = index > 0 ? run_tails_.get_row(index - 1) + 1 : 0;
      const uint16_t end = run_tails_.get_row(index < output_count() - 1 ? index : index - 1) + 1;
      return {block_reduce_.get_partial(end - 1), tile_.keys[begin], begin, end};
    }

    __device__ void store_outputs(const Aggregate& exclusive_prefix) const {
      store_compacted_outputs<Tile>(policy_, *this, tile_index_, exclusive_prefix,
                                    exclusive_prefix.run_count);
    }

   private:
    const Policy& policy_;
    int64_t tile_index_;
    typename Policy::LoadedTile tile_;
    BlockCompact<Tile> run_tails_;
    BlockSegmentedReduce<Tile, Reducer> block_reduce_;
  };
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce_by_key
