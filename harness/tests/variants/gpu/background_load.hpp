// A long-running kernel that occupies most SMs, as another process would.
#pragma once

#include "segkit/problem.hpp"

namespace segkit::harness {

/// Occupies seven of every eight SMs for about `milliseconds`. Returns once all its blocks are running.
void launch_background_load(Stream stream, int milliseconds);

}  // namespace segkit::harness
