// Segmented maximum with a caller-owned workspace. `Variant::launch` never allocates or synchronizes, so it
// can be captured in a CUDA graph.
#include "example.hpp"
#include "segkit/segkit.hpp"

bool run_example() {
  const DeviceArray<float> values{4, 9, 2, 7, 1, 8};
  const DeviceArray<int> offsets{0, 3, 4, 6};
  DeviceArray<float> maxima(3);
  segkit::Stream stream = nullptr;

  const segkit::Problem problem{
      .shape = {.op = segkit::Op::max, .dtype = segkit::Dtype::f32, .items = 6, .segments = 3},
      .values = values.data(),
      .offsets = offsets.data(),
      .out_values = maxima.data()};

  const segkit::Variant* reduce = segkit::backend().find("reduce");  // Or find("reduce", "merge_path").
  const DeviceArray<char> workspace(reduce->workspace_bytes(problem.shape));
  require(reduce->launch(problem, {workspace.data(), workspace.bytes()}, stream));

  return maxima.read() == std::vector<float>{9, 7, 8};
}
