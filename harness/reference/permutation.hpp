// Parts of the references of the operations that sort or group their items.
#pragma once

#include "model/expected.hpp"
#include "model/input.hpp"

namespace segkit::harness {

/// Gathers the values by `order` into the first output. With `Shape::indices`, `order` is the last output.
void permute_values(const Input& input, Array order, std::span<Expected> expected);

/// Returns the item indices, stably sorted by key. Items whose key is not in [0, num_keys) come last.
Array argsort_bounded_keys(const Input& input);

}  // namespace segkit::harness
