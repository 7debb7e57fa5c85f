// `Variant::launch` can be captured in a CUDA graph and replayed.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "device_array.hpp"
#include "segkit/gpu/native/host.hpp"

namespace segkit {
namespace {

void require_cuda(cudaError_t error) { require(gpu::to_status(error)); }

/// A graph of the work that `enqueue` submits. Capture fails if `enqueue` allocates or synchronizes.
class Graph {
 public:
  template <class Enqueue>
  explicit Graph(Enqueue enqueue) {
    cudaGraph_t graph = nullptr;
    require_cuda(cudaStreamCreate(&stream_));
    require_cuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    const Status enqueue_status = enqueue(stream_);
    require_cuda(cudaStreamEndCapture(stream_, &graph));
    require(enqueue_status);
    require_cuda(cudaGraphInstantiateWithFlags(&executable_, graph, 0));
    require_cuda(cudaGraphDestroy(graph));
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    cudaGraphExecDestroy(executable_);
    cudaStreamDestroy(stream_);
  }

  void replay() const {
    require_cuda(cudaGraphLaunch(executable_, stream_));
    require_cuda(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

void check_replays(int64_t items, int64_t segments) {
  CAPTURE(items);
  CAPTURE(segments);
  DeviceArray<int32_t> values(items);
  DeviceArray<int32_t> offsets(segments + 1);
  DeviceArray<int64_t> sums(segments);
  DeviceArray<Fault> fault(1);
  const Problem problem{.shape = {.dtype = Dtype::i32, .items = items, .segments = segments},
                        .values = values.data(),
                        .offsets = offsets.data(),
                        .out_values = sums.data(),
                        .fault = fault.data()};
  const Variant& reduce = *backend().find("reduce");
  const DeviceArray<char> workspace(reduce.workspace_bytes(problem.shape));
  const Graph graph(
      [&](Stream stream) { return reduce.launch(problem, {workspace.data(), workspace.bytes()}, stream); });

  for (unsigned seed = 1; seed <= 3; ++seed) {
    std::mt19937 random(seed);
    std::vector<int32_t> host_values(items);
    std::vector<int32_t> host_offsets(segments + 1);
    for (int32_t& value : host_values) value = static_cast<int32_t>(random());
    for (int32_t& offset : host_offsets) offset = static_cast<int32_t>(random() % (items + 1));
    std::sort(host_offsets.begin(), host_offsets.end());
    std::vector<int64_t> expected(segments);
    for (int64_t i = 0; i < segments; ++i) {
      expected[i] = std::accumulate(host_values.begin() + host_offsets[i],
                                    host_values.begin() + host_offsets[i + 1], int64_t{0});
    }
    values.write(host_values);
    offsets.write(host_offsets);
    graph.replay();
    CHECK(sums.read() == expected);
    CHECK_EQ(fault.read()[0].code, Fault::none);

    host_offsets[0] = -1;  // The next iteration checks that a replay also resets `fault`.
    offsets.write(host_offsets);
    graph.replay();
    CHECK_EQ(fault.read()[0].status().message, "the offset at index 0 is negative");
  }
}

}  // namespace

TEST_SUITE_BEGIN("graph");

TEST_CASE("auto is captured once and replayed on new values and offsets") {
  check_replays(100'000, 50);
  check_replays(100'000, 30'000);
  check_replays(30'000'000, 500'000);
}

TEST_SUITE_END();

}  // namespace segkit
