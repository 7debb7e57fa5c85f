// One thread per item. It finds its segment by binary search, and adds to that segment's accumulator
// atomically. Adjacent lanes in the same segment reduce first, so that only one of them issues the atomic.
//
// The load is balanced for any lengths, so no input is very slow, but none is fast: every item pays for a
// search, and the atomics of a long segment serialize. The order of the additions varies between runs.
// Accumulators are wider than the results, because a million additions to one float miss the accuracy bound.
//
// See Adinets, "Optimized Filtering with Warp-Aggregated Atomics", 2014.
#pragma once

#include "segkit/operators/atomic.hpp"
#include "segkit/reduce/common/problem.hpp"
#include "segkit/warp/reduce.hpp"
#include "segkit/warp/search.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

/// A separate kernel, so that all accumulators are initialized before the first atomic.
template <class P>
__global__ void init_accumulators_kernel(P problem, typename P::Total* accumulators) {
  if (gpu::grid_thread() < problem.segments) accumulators[gpu::grid_thread()] = problem.identity();
}

template <class P>
__global__ void atomic_scatter_kernel(P problem, typename P::Total* accumulators) {
  const int64_t item = gpu::grid_thread();
  // An item before the first offset gets segment -1, and an item after the last gets `problem.segments`.
  const int64_t segment =
      partition_point({0, problem.segments + 1}, [&](int64_t i) { return problem.offsets[i] <= item; }) - 1;
  const bool is_valid = item < problem.items && segment >= 0 && segment < problem.segments;

  // Invalid lanes must not exit, because `warp_reduce_by_key` shuffles with the full warp.
  auto aggregate = is_valid ? problem.load(item) : problem.identity();
  const bool is_run_tail = warp_reduce_by_key(problem.reducer.total(), segment, aggregate);
  if (is_valid && is_run_tail) atomic_combine(problem.reducer.total(), &accumulators[segment], aggregate);
}

/// Converts each accumulator to the result type. It is a separate kernel, because no block of the previous
/// one knows whether its atomic was the last.
template <class P>
__global__ void finalize_kernel(P problem, const typename P::Total* accumulators) {
  const int64_t segment = gpu::grid_thread();
  if (segment < problem.segments) problem.store(segment, accumulators[segment], problem.items_of(segment));
}

struct AtomicScatter {
  static constexpr Info info{.name = "atomic_scatter",
                             .idea = "Each item searches for its segment and adds to it atomically",
                             .reading_order = 40,
                             .reproducible = false,
                             .keeps_order = false};
  static constexpr int block_threads = 256;

  template <class P>
  struct Scratch {
    Scratch(Arena& arena, const P& problem)
        : accumulators(arena.allocate<typename P::Total>(problem.segments)) {}
    typename P::Total* accumulators;
  };

  static constexpr bool supports(const Shape& shape) { return is_plain(shape); }

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<Scratch<P>>(problem);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    const auto accumulators = Scratch<P>(arena, problem).accumulators;
    const LaunchConfig per_segment{ceil_div(problem.segments, block_threads), block_threads};
    const LaunchConfig per_item{ceil_div(problem.items, block_threads), block_threads};
    SEGKIT_TRY(gpu::launch<init_accumulators_kernel<P>>(per_segment, stream, problem, accumulators));
    SEGKIT_TRY(gpu::launch<atomic_scatter_kernel<P>>(per_item, stream, problem, accumulators));
    return gpu::launch<finalize_kernel<P>>(per_segment, stream, problem, accumulators);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
