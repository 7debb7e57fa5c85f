// Loads results from the paths on the command line.
#pragma once

#include "results/results.hpp"

namespace segkit::harness {

/// A path is a results file, the journal of an unfinished run, or a directory whose .json files are all
/// results.
std::vector<Results> load_results(std::span<const std::string> paths);

}  // namespace segkit::harness
