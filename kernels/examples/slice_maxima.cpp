// The maximum of each segment, given the start indices. The call allocates a workspace and checks the input.
#include "example.hpp"
#include "segkit/segkit.hpp"

bool run_example() {
  const DeviceArray<float> values{4, 9, 2, 7, 1, 8};
  const DeviceArray<int> starts{0, 3, 4};
  DeviceArray<float> maxima(3);

  require(segkit::reduce(values, segkit::starts(starts), maxima, {.op = segkit::Op::max}));

  return maxima.read() == std::vector<float>{9, 7, 8};
}
