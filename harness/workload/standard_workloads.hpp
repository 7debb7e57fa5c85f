// The predefined workloads that any config can name.
#pragma once

#include <array>

#include "core/node.hpp"

namespace segkit::harness {

/// The twelve standard distributions of lengths.
std::vector<std::string> list_standard_length_workloads();

inline constexpr std::array standard_key_counts{4, 100, 4096, 100'000, 1 << 20, 1 << 24};
/// Returns `uniform_K` and `zipf_K` for each K in `counts`.
std::vector<std::string> list_standard_key_workloads(std::span<const int> counts = standard_key_counts);

/// Returns every standard workload as a config would define it.
std::vector<Node> make_standard_definitions();

}  // namespace segkit::harness
