// Reduces sparse partitions without global accumulators. If a partition has fewer than about two items per
// key, clearing and reading its accumulators takes longer than accumulating. Instead, each block reads the
// whole partition for one range of its keys, accumulates those in shared memory, and stores their results.
#pragma once

#include "segkit/scatter_reduce/detail/block_accumulator.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

/// A sparse partition has fewer than two items per key. It also has less than twice the mean item count,
/// because a few blocks read all of its items and would otherwise finish long after the rest.
inline int64_t get_min_dense_items(int64_t item_count, int64_t num_keys, int low_bit_count) {
  const int64_t keys_per_partition = int64_t{1} << low_bit_count;
  return 2 * min(keys_per_partition, ceil_div(item_count, ceil_div(num_keys, keys_per_partition)));
}

template <class Values, class Reducer>
__global__ __launch_bounds__(
    BlockAccumulator<Values, AtomicOpFor<Reducer>>::
        block_threads) void reduce_sparse_partitions_kernel(Elements<Values> elements,
                                                            Accumulators<Reducer> accumulators,
                                                            uint32_t keys_per_block) {
  using AtomicOp = AtomicOpFor<Reducer>;
  const SharedHistogram<typename AtomicOp::Accumulator> table{
      gpu::get_dynamic_shared<typename AtomicOp::Accumulator>(), /*replica_count=*/1};
  gpu::trigger_dependent_launch();
  gpu::grid_dependency_sync();
  const uint32_t first_key = blockIdx.x * keys_per_block;
  if (!accumulators.partitions.is_key_in_sparse_partition(first_key)) return;

  const Partitions::Partition partition = accumulators.partitions.find_by_key(first_key);
  const KeyRange key_range{first_key, min(elements.output_count() - first_key, keys_per_block),
                           partition.get_key_prefix()};
  table.clear(key_range.size);
  // `table` takes the role of the global accumulators, so the block needs no further tables.
  BlockAccumulator<Values, AtomicOp>{elements, accumulators.op, key_range, table.counters, {}, {}}.accumulate(
      partition.items);
  for (uint32_t key = gpu::thread(); key < key_range.size; key += blockDim.x)
    accumulators.results[first_key + key] = accumulators.finalize(table.counters[key], /*item_count=*/1);
}

template <class Values, class Reducer>
Status launch_sparse_partitions(const Elements<Values>& elements, const Accumulators<Reducer>& accumulators,
                                Stream stream) {
  using AtomicOp = AtomicOpFor<Reducer>;
  constexpr int accumulator_bytes = sizeof(typename AtomicOp::Accumulator);
  // A power of two, so that no block's keys span two partitions.
  const auto keys_per_block = static_cast<uint32_t>(min(
      std::bit_floor(static_cast<uint64_t>(TablePlan::get_available_bytes<AtomicOp>() / accumulator_bytes)),
      uint64_t{1} << accumulators.partitions.low_bit_count));
  const LaunchConfig config{ceil_div(accumulators.output_count, keys_per_block),
                            BlockAccumulator<Values, AtomicOp>::block_threads,
                            /*programmatic_launch=*/true, size_t{keys_per_block} * accumulator_bytes};
  return gpu::launch<reduce_sparse_partitions_kernel<Values, Reducer>>(config, stream, elements, accumulators,
                                                                       keys_per_block);
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
