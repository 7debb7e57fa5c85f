// CUB's reduction by key: the baseline of `reduce_by_key` and, on segment ids, of `reduce`. After a sort, it
// is the baseline of `scatter_reduce` and of `reduce_by_key` with `sort`.
#include <cub/device/device_reduce.cuh>

#include "baselines/radix_sort.hpp"
#include "baselines/segment_ids.hpp"

namespace segkit::harness {
namespace {

struct ReduceByKey {
  static bool supports(const Shape& shape) { return is_near_default_shape(shape) && !shape.sort; }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    return visit_near_default_types(problem.shape, [&](auto reduction, auto key) {
      using Key = decltype(key);
      return cub::DeviceReduce::ReduceByKey(temp_storage, bytes, static_cast<const Key*>(problem.keys),
                                            static_cast<Key*>(problem.out_keys), reduction.values(problem),
                                            reduction.results(problem), problem.out_count, reduction.combine,
                                            static_cast<int32_t>(problem.shape.items), stream);
    });
  }

  /// An empty segment has no run, so the results go to the workspace, and `finish` expands them.
  static void redirect(Problem& problem, WorkspaceLayout& layout) {
    const Shape& shape = problem.shape;
    problem.out_keys = layout.allocate(shape.index, shape.segments);
    problem.out_values = layout.allocate(get_result_dtype(shape.op, shape.dtype), shape.segments);
    problem.out_count = static_cast<int64_t*>(layout.allocate(Dtype::i64, 1));
  }
};

struct SortThenReduce {
  static bool supports(const Shape& shape) { return is_near_default_shape(shape) && shape.sort; }

  static cudaError_t call(const Problem& problem, void* workspace, size_t& bytes, Stream stream) {
    WorkspaceLayout layout{workspace};
    Problem sort = problem;
    Problem reduce = problem;
    reduce.keys = sort.out_keys = layout.allocate(problem.shape.index, problem.shape.items);
    reduce.values = sort.out_values = layout.allocate(problem.shape.dtype, problem.shape.items);
    const cudaError_t error = layout.call_with_remainder<RadixSort>(sort, bytes, stream);
    return error != cudaSuccess ? error : layout.call_with_remainder<ReduceByKey>(reduce, bytes, stream);
  }
};

/// Also the baseline for `deterministic`, as CUB's closest equivalent.
struct SortThenScatter {
  static bool supports(const Shape& shape) { return is_near_default_shape(shape); }

  /// Each possible key counts as a segment.
  static Problem make_run_problem(Problem problem, WorkspaceLayout& layout) {
    problem.shape.segments = problem.shape.num_keys;
    problem.shape.bits = get_significant_bits(problem.shape.num_keys);
    ReduceByKey::redirect(problem, layout);
    return problem;
  }

  static cudaError_t call(const Problem& problem, void* workspace, size_t& bytes, Stream stream) {
    WorkspaceLayout layout{workspace};
    const Problem runs = make_run_problem(problem, layout);
    return layout.call_with_remainder<SortThenReduce>(runs, bytes, stream);
  }
};

template <class Key, class Result>
__global__ void expand_runs_kernel(const Key* run_keys, const Result* run_results, const int64_t* runs,
                                   int64_t segments, Result identity, Result* results) {
  for (int64_t segment = get_grid_thread(); segment < segments; segment += helper_stride) {
    const int64_t run = upper_bound(run_keys, *runs, segment) - 1;
    results[segment] = run >= 0 && run_keys[run] == segment ? run_results[run] : identity;
  }
}

/// `Redirected` returns the problem whose runs are in the workspace.
template <Problem (*Redirected)(Problem, WorkspaceLayout&)>
Status expand_runs(const Problem& problem, Workspace workspace) {
  WorkspaceLayout layout{workspace.data};
  const Problem runs = Redirected(problem, layout);
  return to_status(visit_near_default_types(runs.shape, [&](auto reduction, auto key) {
    expand_runs_kernel<<<helper_blocks, helper_threads>>>(
        static_cast<const decltype(key)*>(runs.out_keys), reduction.results(runs), runs.out_count,
        runs.shape.segments, reduction.identity, reduction.results(problem));
    return cudaGetLastError();
  }));
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_reduce_by_key_baselines() {
  Implementation for_reduce = make_segment_id_baseline<ReduceByKey>(
      "reduce", "DeviceReduce::ReduceByKey, on precomputed segment ids");
  for_reduce.finish = expand_runs<WithSegmentIds<ReduceByKey>::make_keyed_problem>;
  Implementation for_scatter = make_baseline<SortThenScatter>(
      "scatter_reduce", "cub_sort_reduce", "DeviceRadixSort on the significant key bits, then ReduceByKey");
  for_scatter.finish = expand_runs<SortThenScatter::make_run_problem>;
  return {
      for_reduce, for_scatter,
      make_baseline<ReduceByKey>("reduce_by_key", "cub_by_key", "DeviceReduce::ReduceByKey"),
      make_baseline<SortThenReduce>("reduce_by_key", "cub_sort_reduce", "DeviceRadixSort, then ReduceByKey")};
}

}  // namespace segkit::harness
