// reduce: one result for each segment and column.
#include "model/operation.hpp"
#include "reference/segmented_reduce.hpp"
#include "workload/standard_workloads.hpp"

namespace segkit::harness {
namespace {

/// Excludes the items outside the offsets, which are not read.
Traffic count_reduce_traffic(const Input& input, std::span<const Expected> expected) {
  const Shape& shape = input.problem.shape;
  const Array& offsets = input.array(&Problem::offsets);
  const auto value_count =
      static_cast<size_t>((offsets.integer(shape.segments) - offsets.integer(0)) * shape.columns);
  return {.read = (value_count * size_of(shape.dtype)) + offsets.bytes(),
          .written = expected.front().values.bytes()};
}

void compute_reduce_reference(const Input& input, std::span<Expected> expected) {
  reduce_segments(input, input.array(&Problem::offsets), nullptr, expected.front());
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of operations calls it.
Operation make_reduce_operation() {
  return {.descriptor = find_operation_descriptor("reduce"),
          .standard_workloads = list_standard_length_workloads(),
          .compute_reference = compute_reduce_reference,
          .count_traffic = count_reduce_traffic};
}

}  // namespace segkit::harness
