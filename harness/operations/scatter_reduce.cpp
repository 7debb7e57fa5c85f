// scatter_reduce: one result for each key in [0, num_keys) and column, from unsorted keys.
#include "model/operation.hpp"
#include "reference/permutation.hpp"
#include "reference/segmented_reduce.hpp"
#include "workload/standard_workloads.hpp"
#include "workload/unsorted.hpp"

namespace segkit::harness {
namespace {

void compute_scatter_reduce_reference(const Input& input, std::span<Expected> expected) {
  Array offsets;
  compute_group_offsets(input.array(&Problem::keys), input.problem.shape.num_keys, offsets);
  const Array order = argsort_bounded_keys(input);
  reduce_segments(input, offsets, &order, expected.front());
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of operations calls it.
Operation make_scatter_reduce_operation() {
  return {.descriptor = find_operation_descriptor("scatter_reduce"),
          .standard_workloads = list_standard_key_workloads(),
          .compute_reference = compute_scatter_reduce_reference};
}

}  // namespace segkit::harness
