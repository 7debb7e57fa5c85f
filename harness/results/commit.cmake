# Runs at every build. It rewrites OUTPUT only when the commit changes, so only that one file is recompiled.
execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY ${ROOT}
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git --no-optional-locks status --porcelain -- CMakeLists.txt kernels harness
  WORKING_DIRECTORY ${ROOT} OUTPUT_VARIABLE changes ERROR_QUIET)
if(commit STREQUAL "" OR NOT EXISTS ${ROOT}/.git)
  set(commit unknown)
elseif(NOT changes STREQUAL "")
  string(APPEND commit -dirty)
endif()

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include <string_view>

namespace segkit::harness {
std::string_view get_built_commit() { return "@commit@"; }
}  // namespace segkit::harness
]] @ONLY)
