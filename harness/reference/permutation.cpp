#include "reference/permutation.hpp"

#include <bit>

#include "core/ordering.hpp"

namespace segkit::harness {

void permute_values(const Input& input, Array order, std::span<Expected> expected) {
  gather_rows(input.array(&Problem::values), order, expected.front().values);
  expected.front().verbatim = true;
  if (input.problem.shape.indices) expected.back().values = std::move(order);
}

Array argsort_bounded_keys(const Input& input) {
  const Array& keys = input.array(&Problem::keys);
  const auto invalid_rank = static_cast<uint64_t>(input.problem.shape.num_keys);
  return argsort_by_rank(keys.count(), std::bit_width(invalid_rank), [&](int64_t item) {
    return std::min(static_cast<uint64_t>(keys.integer(item)), invalid_rank);
  });
}

}  // namespace segkit::harness
