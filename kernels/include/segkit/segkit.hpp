// The compiled library, for plain C++. docs/library.md shows its three levels:
//
//   operations.hpp  one call for each operation, on spans
//   dispatch.hpp    any operation by name
//   backend.hpp     a variant, launched with the caller's workspace
//
// descriptor.hpp describes the inputs, outputs and options of each operation.
#pragma once

#include "segkit/backend.hpp"
#include "segkit/descriptor.hpp"
#include "segkit/dispatch.hpp"
#include "segkit/operations.hpp"
