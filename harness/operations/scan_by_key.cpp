// scan_by_key: the prefix reduction of each item within its run of equal keys.
#include "model/operation.hpp"
#include "reference/segmented_scan.hpp"
#include "workload/standard_workloads.hpp"

namespace segkit::harness {
namespace {

void compute_scan_by_key_reference(const Input& input, std::span<Expected> expected) {
  compute_scan(input, HeadFlags::from_keys(input.array(&Problem::keys)), 0, input.problem.shape.items,
               expected.front());
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of operations calls it.
Operation make_scan_by_key_operation() {
  return {.descriptor = find_operation_descriptor("scan_by_key"),
          .standard_workloads = list_standard_length_workloads(),
          .compute_reference = compute_scan_by_key_reference};
}

}  // namespace segkit::harness
