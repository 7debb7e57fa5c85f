// The CUDA runtime calls that dispatch needs besides launches: stream-ordered allocation and events.
// gpu/native/runtime.hpp documents each function.
#pragma once

#include "segkit/gpu/namespace.hpp"

#ifdef SEGKIT_EMULATED
#include "segkit/gpu/emulated/runtime.hpp"
#else
#include "segkit/gpu/native/runtime.hpp"
#endif
