// Compiled with the same include path as the baselines, so it reports the CUB that they use.
#include <cub/version.cuh>

#include "baselines/baselines.hpp"

namespace segkit::harness {

std::string get_cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace segkit::harness
