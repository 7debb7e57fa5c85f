// The minimum memory traffic of an operation, in bytes.
#pragma once

#include <cstddef>

namespace segkit::harness {

struct Traffic {
  size_t read = 0;
  size_t written = 0;
};

}  // namespace segkit::harness
