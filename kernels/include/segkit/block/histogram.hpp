// A privatized histogram in shared memory, replicated to reduce atomic contention.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// The replicas of a bin are adjacent, so with 32 replicas a warp's accesses have no bank conflicts. The
/// block needs a `__syncthreads()` after `clear`, and before `reduce_replicas`.
template <class Counter>
struct SharedHistogram {
  Counter* counters;
  int replica_count;  ///< A power of two, or zero if there is no histogram.

  /// Block-wide.
  __device__ void clear(int bin_count) const {
    for (int i = gpu::thread(); i < bin_count * replica_count; i += blockDim.x) counters[i] = 0;
  }

  /// The XOR gives the same lane of different warps different replicas.
  __device__ int get_replica() const { return (gpu::thread() ^ gpu::warp()) & (replica_count - 1); }
  /// Returns this thread's replica of `bin`.
  __device__ Counter* get_bin(int bin) const { return counters + bin * replica_count + get_replica(); }

  /// Like `get_bin`, without a branch for `bin >= bin_count`: that maps to one of 32 dummy counters after the
  /// last bin, which are never read.
  __device__ Counter* get_bin_or_dummy(uint32_t bin, uint32_t bin_count) const {
    return counters +
           min<uint32_t>(bin * replica_count + get_replica(), bin_count * replica_count + gpu::lane());
  }

  /// Returns the reduction of `decode(counter)` over the replicas of `bin`. Adjacent bins start at different
  /// replicas, which avoids bank conflicts.
  template <class Monoid, class Decode>
  __device__ auto reduce_replicas(int bin, Monoid combine, Decode decode) const {
    typename Monoid::Value aggregate = 0;
#pragma unroll 4
    for (int i = 0; i < replica_count; ++i)
      aggregate =
          combine(aggregate, decode(counters[bin * replica_count + ((bin + i) & (replica_count - 1))]));
    return aggregate;
  }

  template <class Monoid>
  __device__ Counter reduce_replicas(int bin, Monoid combine) const {
    return reduce_replicas(bin, combine, [](Counter counter) { return counter; });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
