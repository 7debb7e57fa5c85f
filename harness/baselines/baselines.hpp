// The baselines: what users would call without segkit. To add some, define `std::vector<Implementation>
// make_NAME_baselines()` in `baselines/NAME.cu`; CMake finds the file.
#pragma once

#include <vector>

#include "model/implementation.hpp"

namespace segkit::harness {

std::vector<Implementation> make_all_baselines();

/// The version of CUB that the baselines were compiled against, such as "3.0.1".
std::string get_cub_version();

}  // namespace segkit::harness
