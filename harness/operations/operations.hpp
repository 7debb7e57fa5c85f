// The operations that the harness can run. To add one, define `Operation make_NAME_operation()` in
// `operations/NAME.cpp`; CMake finds the file.
#pragma once

#include "model/operation.hpp"

namespace segkit::harness {

/// Sorted by name.
std::span<const Operation> get_operations();

}  // namespace segkit::harness
