// The axes of a sweep. Each is a config key, a command-line option, a part of case names and a results field.
#pragma once

#include <functional>

#include "core/node.hpp"
#include "model/case.hpp"

namespace segkit::harness {

struct Axis {
  std::string_view name;  ///< Null-terminated, for `getopt_long`.
  std::string description;
  Names choices = {};  ///< Empty for numbers.
  std::function<void(const Node&, Case&)> read;
  std::function<std::string(const Case&)> format;
  bool is_always_shown = false;  ///< Whether case names include the axis even if a sweep does not set it.
  /// Such axes vary slowest, because the values take longest to generate and to upload.
  bool changes_values = false;
};

/// In the order of case names.
std::span<const Axis> get_axes();

/// Returns the first axis whose value in `test_case` the operation does not take, or null.
const Axis* find_rejected_axis(const Case& test_case);

/// Fails at `node` if the axes of `test_case` conflict, such as more items than the index type can count.
void check_combination(const Node& node, const Case& test_case);

}  // namespace segkit::harness
