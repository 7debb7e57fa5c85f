// group_by_key: partitions the rows of values stably by key, and returns the offsets of the groups.
#include "model/operation.hpp"
#include "reference/permutation.hpp"
#include "workload/standard_workloads.hpp"
#include "workload/unsorted.hpp"

namespace segkit::harness {
namespace {

void compute_group_by_key_reference(const Input& input, std::span<Expected> expected) {
  compute_group_offsets(input.array(&Problem::keys), input.problem.shape.num_keys, expected[1].values);
  permute_values(input, argsort_bounded_keys(input), expected);
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of operations calls it.
Operation make_group_by_key_operation() {
  return {.descriptor = find_operation_descriptor("group_by_key"),
          .standard_workloads = list_standard_key_workloads(std::array{100, 4096, 100'000}),
          .compute_reference = compute_group_by_key_reference};
}

}  // namespace segkit::harness
