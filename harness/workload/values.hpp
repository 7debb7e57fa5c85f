// Generates the input values. docs/configs.md describes each kind.
#pragma once

#include "core/array.hpp"
#include "model/generator_params.hpp"

namespace segkit::harness {

void generate_values(const ValuesParams& params, Array& values);

}  // namespace segkit::harness
