// The output step of a compacting `ScanPolicy`, immediate or deferred.
//
// The policy's `Agent` has `output_count()` outputs, and returns each from `get_output(index)`. The policy
// stores one with `store_output(output_index, exclusive_prefix, output)`.
#pragma once

#include "segkit/block/store.hpp"
#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD {

struct OutputIndex {
  int64_t tile_index;
  int index_in_tile;
  bool is_last_in_tile;
  bool is_last_in_input;
};

/// Whether a tile stores enough to slow down loads.
template <class Tile>
__device__ bool has_dense_output(int output_count) {
  return output_count > Tile::capacity / 6;
}

/// Block-wide: stores all outputs of a tile. The first goes to index `output_begin` of the output arrays.
template <class Tile, class Policy>
__device__ void store_compacted_outputs(const Policy& policy, const typename Policy::Agent& agent,
                                        int64_t tile_index, typename Policy::Aggregate exclusive_prefix,
                                        int64_t output_begin) {
  const int last = agent.output_count() - 1;
  // The first and the last output are special cases. Without them the loop has no branches and can be
  // unrolled.
  for_each_coalesced<Tile::block_threads>(output_begin + 1, last - 1, [&](int interior) {
    if (interior < 0 || interior >= last - 1) __builtin_unreachable();
    policy.store_output({tile_index, interior + 1, false, false}, exclusive_prefix,
                        agent.get_output(interior + 1));
  });
  if (gpu::thread() < min(agent.output_count(), 2)) {
    const int index = gpu::thread() * last;
    policy.store_output(
        {tile_index, index, index == last, index == last && tile_index == policy.tile_count - 1},
        exclusive_prefix, agent.get_output(index));
  }
}

/// The `DeferredOutputs` of a compaction: up to 96 bytes of outputs per thread, striped in registers. The
/// last tile of the input is never deferred.
template <class Output, class Tile>
struct DeferredCompaction {
  static constexpr int outputs_per_thread = clamp<int>(96 / sizeof(Output), 1, Tile::items_per_thread);

  RegisterArray<Output, outputs_per_thread> outputs;
  int count = 0;

  __device__ static bool can_defer(const auto& agent) {
    return agent.output_count() <= Tile::block_threads * outputs_per_thread;
  }

  __device__ void defer(const auto& agent) {
    count = agent.output_count();
    for_each_output([&](Output& output, int index) { output = agent.get_output(index); });
  }

  template <class Policy>
  __device__ void flush(const Policy& policy, int64_t tile_index,
                        typename Policy::Aggregate exclusive_prefix) {
    for_each_output([&](const Output& output, int index) {
      policy.store_output({tile_index, index, index == count - 1, false}, exclusive_prefix, output);
    });
    count = 0;
  }

 private:
  template <class Visitor>
  __device__ void for_each_output(Visitor visitor) {
#pragma unroll
    for (int i = 0; i < outputs_per_thread; ++i) {
      const int index = i * Tile::block_threads + gpu::thread();
      if (index < count) visitor(outputs[i], index);
    }
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
