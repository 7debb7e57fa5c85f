// Small variants of `reduce` with typical kernel bugs. Each is correct with `Broken = false`, so only its one
// bug can cause a failed check.
#pragma once

#include "segkit/reduce/common/problem.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::tests {

struct BrokenVariantBase {
  static constexpr Info info{"broken", "For tests of the checker", 0, true, false};

  static constexpr bool supports(const Shape& shape) {
    return shape.op == Op::sum && shape.dtype == Dtype::f32 && shape.columns == 1;
  }
  static size_t workspace_bytes(const auto&) { return 0; }
};

/// One block per segment, whose warps combine their sums in shared memory.
template <bool Broken>
struct MissingBarrier : BrokenVariantBase {
  static constexpr int warps = 4;

  template <class P>
  static __global__ void kernel(P problem) {
    SEGKIT_SHARED(double, partials, warps);
    const Range items = problem.items_of(blockIdx.x);
    const double thread_sum =
        problem.combine_every(warps * warp_size, {items.begin + gpu::thread(), items.end});
    partials[gpu::warp()] = warp_reduce(problem.reducer.total(), thread_sum);
    if (!Broken) __syncthreads();
    if (gpu::thread() == 0)
      problem.store(blockIdx.x, partials[0] + partials[1] + partials[2] + partials[3], items);
  }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    return gpu::launch<kernel<P>>({problem.segments, warps * warp_size}, stream, problem);
  }
};

/// A warp for each segment, whose items pass through shared memory.
template <bool Broken>
struct MissingWait : BrokenVariantBase {
  template <class P>
  static __global__ void kernel(P problem) {
    SEGKIT_SHARED(float, staged, warp_size);
    const Range items = problem.items_of(blockIdx.x);
    double thread_sum = 0;
    for (int64_t item = items.begin + gpu::lane(); item < items.end; item += warp_size) {
      const gpu::AsyncCopy copies(false);
      copies.copy<sizeof(float)>(&staged[gpu::lane()], &problem.values[item]);
      if (!Broken) copies.wait();
      thread_sum += staged[gpu::lane()];
    }
    const double total = warp_reduce(problem.reducer.total(), thread_sum);
    if (gpu::lane() == 0) problem.store(blockIdx.x, total, items);
  }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    return gpu::launch<kernel<P>>({problem.segments, warp_size}, stream, problem);
  }
};

/// Two blocks for each segment. The later one looks back for the sum of the earlier.
template <bool Broken>
struct LookBackWithoutWait : BrokenVariantBase {
  struct Scratch {
    uint32_t* flags;  ///< One for each segment, then the counter of tiles.
    double* sums;

    Scratch(Arena& arena, int64_t segments)
        : flags(arena.allocate<uint32_t>(segments + 1)), sums(arena.allocate<double>(segments)) {}
  };

  template <class P>
  static __global__ void kernel(P problem, Scratch scratch) {
    const uint32_t tile =
        gpu::shuffle(gpu::lane() == 0 ? gpu::atomic_add(&scratch.flags[problem.segments], 1U) : 0, 0);
    const int64_t segment = tile / 2;
    const Range items = problem.items_of(segment);
    const int64_t middle = items.begin + items.size() / 2;
    const Range half = tile % 2 == 0 ? Range{items.begin, middle} : Range{middle, items.end};
    const double sum = warp_reduce(problem.reducer.total(),
                                   problem.combine_every(warp_size, {half.begin + gpu::lane(), half.end}));
    if (gpu::lane() != 0) return;

    if (tile % 2 == 0) {
      scratch.sums[segment] = sum;
      gpu::store_release(&scratch.flags[segment], 1);
    } else {
      while (gpu::load_acquire(&scratch.flags[segment]) == 0 && !Broken) {
      }
      problem.store(segment, scratch.sums[segment] + sum, items);
    }
  }

  static size_t workspace_bytes(const auto& problem) {
    return Arena::get_required_bytes<Scratch>(problem.segments);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    const Scratch scratch(arena, problem.segments);
    SEGKIT_TRY(gpu::memset_async(scratch.flags, 0, (problem.segments + 1) * sizeof(uint32_t), stream));
    return gpu::launch<kernel<P>>({2 * problem.segments, warp_size}, stream, problem, scratch);
  }
};

/// A thread for each segment, in a grid that is rounded up to whole warps.
template <bool Broken>
struct WritePastTheEnd : BrokenVariantBase {
  template <class P>
  static __global__ void kernel(P problem) {
    const int64_t segment = gpu::grid_thread();
    const Range items = problem.items_of(min(segment, problem.segments - 1));
    if (Broken || segment < problem.segments) problem.store(segment, problem.combine_every(1, items), items);
  }

  template <class P>
  static Status launch(const P& problem, Arena&, Stream stream) {
    return gpu::launch<kernel<P>>({ceil_div(problem.segments, warp_size), warp_size}, stream, problem);
  }
};

}  // namespace segkit::tests
