// Expands a workload template, whose parameters are lists or ranges, into one workload per combination.
#pragma once

#include "core/node.hpp"

namespace segkit::harness {

inline constexpr size_t max_workloads = 1000;

struct Expansion {
  Node definition;          ///< With one value for each parameter.
  std::string suffix = {};  ///< "_PARAMETER=VALUE" for each parameter that varies.
};

/// A workload without lists or ranges expands to itself.
std::vector<Expansion> expand_template(const Node& workload);

}  // namespace segkit::harness
