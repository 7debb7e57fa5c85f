// Adapts a baseline that takes keys to an operation that takes offsets. Each item's key is its segment id;
// computing the ids is not timed.
#pragma once

#include "baselines/helpers.hpp"

namespace segkit::harness {

/// Static, so that each file that launches it registers a kernel of its own.
template <class Index>
static __global__ void write_segment_ids_kernel(const Index* offsets, int64_t segments, int64_t items,
                                                int32_t* keys) {
  for (int64_t item = get_grid_thread(); item < items; item += helper_stride) {
    keys[item] = static_cast<int32_t>(upper_bound(offsets + 1, segments, item));
  }
}

/// A baseline whose output layout differs from the operation's redirects its outputs to the workspace.
template <class Keyed>
concept Redirects = requires(Problem& problem, WorkspaceLayout& layout) { Keyed::redirect(problem, layout); };

template <class Keyed>
struct WithSegmentIds {
  static bool supports(const Shape& shape) {
    return Keyed::supports(with_i32_index(shape)) && fits_32_bits(shape.segments);
  }

  /// The keys come first in the workspace.
  static Problem make_keyed_problem(Problem problem, WorkspaceLayout& layout) {
    problem.shape = with_i32_index(problem.shape);
    problem.keys = layout.allocate(Dtype::i32, problem.shape.items);
    if constexpr (Redirects<Keyed>) Keyed::redirect(problem, layout);
    return problem;
  }

  static cudaError_t call(const Problem& problem, void* workspace, size_t& bytes, Stream stream) {
    WorkspaceLayout layout{workspace};
    const Problem with_keys = make_keyed_problem(problem, layout);
    return layout.call_with_remainder<Keyed>(with_keys, bytes, stream);
  }

  static Status prepare(const Problem& problem, Workspace workspace) {
    const Shape& shape = problem.shape;
    auto* keys = static_cast<int32_t*>(workspace.data);
    return to_status(visit_index_type(shape.index, [&](auto index) {
      const auto* offsets = static_cast<const decltype(index)*>(problem.offsets);
      write_segment_ids_kernel<<<helper_blocks, helper_threads>>>(offsets, shape.segments, shape.items, keys);
      return cudaGetLastError();
    }));
  }
};

template <class Keyed>
Implementation make_segment_id_baseline(std::string_view operation, std::string_view idea) {
  Implementation baseline = make_baseline<WithSegmentIds<Keyed>>(operation, "cub_by_key", idea);
  baseline.prepare = WithSegmentIds<Keyed>::prepare;
  return baseline;
}

}  // namespace segkit::harness
