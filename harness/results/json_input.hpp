// Parses results files. Any error in a file is an `InputError` with its location.
#pragma once

#include "core/json.hpp"
#include "results/results.hpp"

namespace segkit::harness {

inline constexpr size_t results_limit_mib = 512;
/// Results and journals nest their config a few levels deep.
inline constexpr size_t max_results_depth = max_config_depth + 8;

Context read_context(const Node& context);
Row read_row(const Node& row, const Context& context);

/// `path` names the text in error messages.
Results parse_results(const std::string& text, const std::string& path);

}  // namespace segkit::harness
