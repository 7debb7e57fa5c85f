// Reduces aggregates that an earlier kernel stored in global memory. These kernels are latency-bound, so each
// thread keeps a batch of loads in flight.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

/// One thread reduces `count` aggregates that are `stride` elements apart.
template <int BatchBytes = 64, class Monoid, class Total>
__device__ Total thread_reduce(const Monoid& combine, const Total* aggregates, int64_t stride, int count) {
  constexpr int batch_size = clamp<int>(BatchBytes / sizeof(Total), 1, 16);
  Total result = combine.identity();
  for (; count > 0; count -= batch_size) {
    RegisterArray<Total, batch_size> batch;
#pragma unroll
    for (int i = 0; i < batch_size; ++i, aggregates += stride)
      batch[i] = i < count ? *aggregates : combine.identity();
#pragma unroll
    for (int i = 0; i < batch_size; ++i) result = combine(result, batch[i]);
  }
  return result;
}

/// Block-wide: reduces each column of `rows` of a row-major array. Barriers are as in `BlockScan`.
template <class Layout, class Reducer, class Total>
__device__ Total block_reduce_partials(const Layout& layout, const Reducer& reducer, const Total* aggregates,
                                       Range rows) {
  // A striped arrangement is coalesced, but reorders the operands. A blocked one preserves their order.
  const int rows_per_group = ceil_div<int>(rows.size(), layout.group_count());
  const int begin = layout.group_index() * (Reducer::commutative ? 1 : rows_per_group);
  const int stride = Reducer::commutative ? layout.group_count() : 1;
  const int count = layout.is_active() ? min(ceil_div<int>(rows.size() - begin, stride), rows_per_group) : 0;
  aggregates += (rows.begin + begin) * layout.column_count() + layout.column();
  // The multi-column kernel has many blocks, so it trades batch size for occupancy.
  constexpr int batch_bytes = Layout::max_group_size == 1 ? 256 : 64;
  return block_reduce(
      layout, reducer.total(),
      thread_reduce<batch_bytes>(reducer.total(), aggregates, stride * layout.column_count(), count));
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
