// Uses Google Benchmark to filter names, repeat measurements and aggregate them.
#pragma once

#include <set>
#include <string>

#include "timing/sampler.hpp"

namespace segkit::harness {

/// Returns the names that match `filter`, or with a leading "-" those that do not. Throws if there is none.
std::set<std::string> filter_names(const std::vector<std::string>& names, const std::string& filter);

/// Returns the repetitions, followed by the aggregates if there are several.
std::vector<Measurement> measure_repeatedly(const std::string& name, int repetitions,
                                            const std::function<Samples()>& sample);

}  // namespace segkit::harness
