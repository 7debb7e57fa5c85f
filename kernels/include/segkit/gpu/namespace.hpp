// The GPU build and the emulated build live in different inline namespaces, so that one program can hold
// both. The CMake target `segkit::emulated` defines SEGKIT_EMULATED.
#pragma once

#ifdef SEGKIT_EMULATED
#define SEGKIT_BUILD emulated
#else
#define SEGKIT_BUILD native
#endif
