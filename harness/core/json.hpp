// Parses JSON with comments into nodes that record their line and path.
#pragma once

#include "core/node.hpp"

namespace segkit::harness {

inline constexpr size_t max_config_depth = 32;

/// `source` names the text in error messages.
Node parse_json(const std::string& text, const std::string& source, size_t max_depth = max_config_depth);
Node load_json(const std::string& path);

}  // namespace segkit::harness
