// Builds a workload of each kind from its definition in a config.
#pragma once

#include <memory>

#include "core/node.hpp"
#include "model/workload.hpp"

namespace segkit::harness {

/// The keys that the definition's kind takes, separated by spaces.
std::string_view get_kind_parameters(const Node& node);

/// Paths are relative to `config_path`.
std::shared_ptr<const Workload> build_workload(const std::string& name, const Node& node,
                                               const std::string& config_path);

}  // namespace segkit::harness
