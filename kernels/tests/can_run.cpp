#include "segkit/segkit.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): the tests' `main` calls it.
bool segkit_test_can_run() {
  segkit::Device device;
  return segkit::backend().describe(device).ok();
}
