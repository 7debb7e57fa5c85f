// scan: the prefix reduction of each item within its segment.
#include "model/operation.hpp"
#include "reference/segmented_scan.hpp"
#include "workload/standard_workloads.hpp"

namespace segkit::harness {
namespace {

void compute_scan_reference(const Input& input, std::span<Expected> expected) {
  const Shape& shape = input.problem.shape;
  const Array& offsets = input.array(&Problem::offsets);
  compute_scan(input, HeadFlags::from_offsets(offsets, shape.items), offsets.integer(0),
               offsets.integer(shape.segments), expected.front());
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of operations calls it.
Operation make_scan_operation() {
  return {.descriptor = find_operation_descriptor("scan"),
          .standard_workloads = list_standard_length_workloads(),
          .compute_reference = compute_scan_reference};
}

}  // namespace segkit::harness
