// Reads the input of an `eval` case, whose arrays are written inline.
#pragma once

#include "core/node.hpp"
#include "model/operation.hpp"

namespace segkit::harness {

/// The keys that describe the input of `operation`.
std::vector<std::string_view> list_inline_keys(const Operation& operation);

/// Replaces each {"repeat": LIST, "times": N} among the members of a case with its expansion.
Node expand_repeats(Node inline_case);

Input read_inline_input(const Node& inline_case, const Operation& operation);

}  // namespace segkit::harness
