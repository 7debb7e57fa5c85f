// The segkit program. A case passes through these directories:
//
//   config -> workload -> run -> reference -> timing -> results -> report
//
// `cli` drives them, and `model` has the types that they share. `operations` and `baselines` have the code
// that is specific to an operation. `platforms` has the differences between the GPU and emulator programs.
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace segkit::harness;
  const char* wrapper = std::getenv("SEGKIT_COMMAND");
  const Console console{wrapper == nullptr ? argv[0] : wrapper, std::cout, std::cerr,
                        isatty(STDERR_FILENO) != 0};
  return static_cast<int>(run_program({argv + 1, argv + argc}, make_platform(), console));
}
