// CUDA graphs. gpu/native/graph.hpp documents each function.
#pragma once

#include "segkit/gpu/namespace.hpp"

#ifdef SEGKIT_EMULATED
#include "segkit/gpu/emulated/graph.hpp"
#else
#include "segkit/gpu/native/graph.hpp"
#endif
