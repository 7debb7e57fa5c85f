// The reference of every operation that reduces each segment to one result per column.
#pragma once

#include "model/expected.hpp"
#include "model/input.hpp"

namespace segkit::harness {

/// `offsets` index the rows of the input's values, or the entries of `order` if it is not null.
void reduce_segments(const Input& input, const Array& offsets, const Array* order, Expected& expected);

}  // namespace segkit::harness
