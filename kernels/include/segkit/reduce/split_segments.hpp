// `block_per_segment` without its worst case: a long segment is split into chunks with one block each, and a
// second kernel combines their aggregates.
//
// Chunks end at multiples of `chunk_size`. A segment's own block reduces its first chunk. Each multiple has
// one more block, which searches for the segment that contains it, and exits if that segment is short.
//
// It is fast if segments are few, because a block loads directly into registers, with no flags and no scan.
// It is slow if they are many, because even an empty segment costs a block.
//
// Long rows are handled like this in Daga and Greathouse, "Structural Agnostic SpMV", 2015.
#pragma once

#include "segkit/reduce/common/problem.hpp"
#include "segkit/reduce/detail/reduce_partials.hpp"
#include "segkit/warp/search.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

inline constexpr int chunk_size = max_partial_index + 1;

/// Returns this thread's aggregate of a `chunk` of at most `chunk_size` items, read with coalesced vector
/// loads.
template <int BlockThreads, class P>
__device__ typename P::Total reduce_chunk(const P& problem, Range chunk) {
  using Item = typename P::Item;
  constexpr int vector_width =
      std::is_pointer_v<typename P::Values> && is_vectorizable<Item> ? vector_bytes / sizeof(Item) : 1;
  constexpr int loads_in_flight = 8;
  static_assert(chunk_size / BlockThreads + 2 <= max_partial_depth);
  const auto& reducer = problem.reducer;
  auto partial = reducer.partial().identity();
  const auto accumulate = [&](const Item& item, int index) {
    partial = reducer.partial()(partial, reducer.transform(item, index));
  };

  const int count = chunk.size();
  int aligned_begin = 0;
  if constexpr (vector_width > 1) aligned_begin = count_unaligned_prefix(problem.values + chunk.begin, count);
  const int aligned_end = count - (count - aligned_begin) % vector_width;

  if (gpu::thread() < aligned_begin)
    accumulate(load_element(problem.values, chunk.begin + gpu::thread()), gpu::thread());
  for (int first = aligned_begin + gpu::thread() * vector_width; first < aligned_end;
       first += loads_in_flight * BlockThreads * vector_width) {
    const auto for_each_vector = [&](auto visitor) {
#pragma unroll
      for (int vector = 0; vector < loads_in_flight; ++vector) {
        if (first + vector * BlockThreads * vector_width < aligned_end)
          visitor(vector, first + vector * BlockThreads * vector_width);
      }
    };
    RegisterArray<RegisterArray<Item, vector_width>, loads_in_flight> items;
    for_each_vector([&](int vector, int index) {
      if constexpr (vector_width > 1) {
        items[vector] = VectorAccess<vector_width, Item>::load(problem.values + chunk.begin + index);
      } else {
        items[vector][0] = load_element(problem.values, chunk.begin + index);
      }
    });
    for_each_vector([&](int vector, int index) {
#pragma unroll
      for (int i = 0; i < vector_width; ++i) accumulate(items[vector][i], index + i);
    });
  }
  if (const int index = aligned_end + gpu::thread(); index < count)
    accumulate(load_element(problem.values, chunk.begin + index), index);
  return reducer.promote(partial, chunk.begin);
}

/// Block i < `problem.segments` belongs to segment i. Each later block belongs to one multiple of
/// `chunk_size`.
template <int BlockThreads, class P>
__global__ __launch_bounds__(BlockThreads) void reduce_chunks_kernel(P problem,
                                                                     typename P::Total* chunk_aggregates) {
  gpu::trigger_dependent_launch();
  const int64_t chunk_begin = (blockIdx.x - problem.segments) * chunk_size;  // Negative in a segment's block.
  int64_t segment = blockIdx.x;
  if (chunk_begin >= 0) {
    segment = warp_partition_point({0, problem.segments - 1},
                                   [&](int64_t i) { return problem.offsets[i + 1] <= chunk_begin; });
  }

  const Range items = problem.items_of(segment);
  const bool is_short = items.size() <= chunk_size;
  if (chunk_begin >= 0 && (is_short || !items.contains(chunk_begin))) return;
  Range chunk = items;
  if (chunk_begin >= 0) {
    chunk = {chunk_begin, min(chunk_begin + chunk_size, items.end)};
  } else if (!is_short) {
    chunk.end = round_up(items.begin, chunk_size);
  }

  const BlockScan scan(SingleColumnLayout<BlockThreads>(), problem.reducer.total(),
                       FlaggedValue<typename P::Total>{reduce_chunk<BlockThreads>(problem, chunk), false});
  if (gpu::thread() != 0) return;
  if (is_short) {
    problem.store(segment, scan.get_block_aggregate().value, items);
  } else {
    chunk_aggregates[blockIdx.x] = scan.get_block_aggregate().value;
  }
}

/// Block 0 also validates the offsets, while the first kernel still runs.
template <int BlockThreads, class P>
__global__ __launch_bounds__(BlockThreads) void combine_chunks_kernel(
    P problem, const typename P::Total* chunk_aggregates) {
  const SingleColumnLayout<BlockThreads> layout;
  if (blockIdx.x == 0) {
    if (problem.fault != nullptr) {
      const uint64_t code =
          block_reduce(layout, MinMaxOp<uint64_t, Extremum::min>(),
                       problem.offsets.find_first_error({0, problem.segments}, problem.items));
      if (gpu::thread() == 0) problem.fault->code = code;
      __syncthreads();  // A block scan of the same type would reuse the shared memory.
    }
    gpu::grid_dependency_sync();  // Even with no long segment, so that this kernel finishes last.
  }
  for (int64_t segment = blockIdx.x; segment < problem.segments; segment += gridDim.x) {
    const Range items = problem.items_of(segment);
    if (items.size() <= chunk_size) continue;
    const Range later_chunks{ceil_div(items.begin, chunk_size), ceil_div(items.end, chunk_size)};
    gpu::grid_dependency_sync();
    const auto first = chunk_aggregates[segment];
    const auto rest =
        block_reduce_partials(layout, problem.reducer, chunk_aggregates + problem.segments, later_chunks);
    if (gpu::thread() == 0) problem.store(segment, problem.combine(first, rest), items);
    __syncthreads();  // The next segment's block scan reuses the shared memory.
  }
}

struct SplitSegments {
  static constexpr Info info{.name = "split_segments",
                             .idea = "A block per segment, plus one per chunk of a long segment",
                             .reading_order = 35,
                             .reproducible = true,
                             .keeps_order = false};
  static constexpr bool finds_faults = true;
  static constexpr int block_threads = 128;
  static constexpr int max_combine_blocks = 512;

  template <class P>
  struct Scratch {
    int64_t block_count;
    typename P::Total* chunk_aggregates;

    Scratch(Arena& arena, const P& problem)
        : block_count(problem.segments + ceil_div(problem.items, chunk_size)),
          chunk_aggregates(arena.allocate<typename P::Total>(block_count)) {}
  };

  static constexpr bool supports(const Shape& shape) { return shape.columns == 1; }

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<Scratch<P>>(problem);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    const Scratch<P> scratch(arena, problem);
    SEGKIT_TRY(gpu::launch<reduce_chunks_kernel<block_threads, P>>(
        {scratch.block_count, block_threads}, stream, problem, scratch.chunk_aggregates));
    const LaunchConfig config{min(problem.segments, max_combine_blocks), block_threads,
                              /*programmatic_launch=*/true};
    return gpu::launch<combine_chunks_kernel<block_threads, P>>(config, stream, problem,
                                                                scratch.chunk_aggregates);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
