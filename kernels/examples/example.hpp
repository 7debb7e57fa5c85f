#pragma once

#include "device_array.hpp"

/// Defined by each example. Returns whether the result equals the expected one.
bool run_example();
