// The first two steps of the textbook "flag, scan, compact": computes head flags, and their inclusive prefix
// sum, which is each item's one-based run index.
#pragma once

#include "segkit/scan/common/prefix_sum.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class IsHead>
__global__ void flag_heads_kernel(IsHead is_head, int64_t item_count, int32_t* head_flags) {
  const int64_t item = gpu::grid_thread();
  if (item < item_count) head_flags[item] = item == 0 || is_head(item);
}

struct RunIndexScan {
  int64_t item_count;
  PrefixSum<> prefix_sum;
  int64_t* run_indices = prefix_sum.output;

  RunIndexScan(Arena& arena, int64_t item_count)
      : item_count(item_count), prefix_sum(arena, item_count, /*exclusive=*/false) {}

  /// `is_head(item)` returns whether `item`, which is at least 1, differs from `item - 1`.
  template <class IsHead>
  Status launch(const IsHead& is_head, Stream stream) const {
    constexpr int block_threads = 256;
    SEGKIT_TRY(gpu::launch<flag_heads_kernel<IsHead>>({ceil_div(item_count, block_threads), block_threads},
                                                      stream, is_head, item_count, prefix_sum.input));
    return prefix_sum.launch(stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
