// CUDA graphs and concurrent kernels, which the emulator lacks.
#include <latch>
#include <thread>

#include "core/cuda_status.hpp"
#include "core/error.hpp"
#include "tests/variants/gpu/background_load.hpp"
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

Owned<cudaStream_t> make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  require(to_status(cudaStreamCreateWithFlags(&stream, flags)));
  return {stream, cudaStreamDestroy};
}

Owned<cudaGraphExec_t> capture_launch(DeviceCase& device_case, cudaStream_t stream) {
  require(to_status(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)));
  device_case.launch_to_check(stream);
  cudaGraph_t captured = nullptr;
  const Status ended = to_status(cudaStreamEndCapture(stream, &captured));
  require(device_case.launch_status());
  require(ended);
  const Owned<cudaGraph_t> graph(captured, cudaGraphDestroy);
  cudaGraphExec_t executable = nullptr;
  require(to_status(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0)));
  return {executable, cudaGraphExecDestroy};
}

/// Changes the values and the segments but not their counts, so that every device array keeps its address.
Case with_other_data(Case test_case, Order order, Values values) {
  Workload reordered = *test_case.workload;
  reordered.order = order;
  test_case.workload = std::make_shared<Workload>(reordered);
  test_case.values = values;
  return test_case;
}

}  // namespace

TEST_SUITE_BEGIN("streams");

TEST_CASE("auto is captured in a graph and replayed on new data") {
  for_each_operation([](const Operation& operation) {
    const Implementation implementation{*get_platform().backend.find(operation.name())};
    const auto stream =
        make_stream(cudaStreamDefault);  // Synchronizes with the default stream, which uploads use.
    VariantTester tester;
    for (const int64_t items : {1000, 100'003, 6'000'001}) {
      Case test_case = make_exact_case(operation, "lognormal", items);
      test_case.options.indices = items == 100'003 && has_axis(operation, "indices");
      tester.load(test_case);
      tester.device_case().prepare_launch(implementation);
      const Problem captured = tester.device_case().problem();
      const auto graph = capture_launch(tester.device_case(), stream.get());
      for (const Case& next : {with_other_data(test_case, Order::ascending, Values::uniform),
                               with_other_data(test_case, Order::descending, Values::special), test_case}) {
        tester.load(next);
        tester.device_case().prepare_launch(implementation);
        REQUIRE_EQ(tester.device_case().problem().values, captured.values);
        require(to_status(cudaGraphLaunch(graph.get(), stream.get())));
        require(to_status(cudaStreamSynchronize(stream.get())));
        INFO(tester.describe(implementation));
        CHECK_EQ(tester.checker().validate(tester.device_case()).error_message, "");
      }
    }
  });
}

TEST_CASE("auto runs on two streams, from two host threads at once") {
  for_each_operation([](const Operation& operation) {
    const Implementation implementation{*get_platform().backend.find(operation.name())};
    for (const int64_t items : {100'003, 6'000'001}) {
      std::array<VariantTester, 2> testers;
      testers[0].load(make_exact_case(operation, "lognormal", items));
      testers[1].load(make_exact_case(operation, "giants", items / 3));
      for (VariantTester& tester : testers) tester.device_case().prepare_launch(implementation);
      require(to_status(cudaDeviceSynchronize()));

      std::latch start(testers.size());
      const auto repeat = [&](DeviceCase& device_case) {
        const auto stream = make_stream(cudaStreamNonBlocking);
        start.arrive_and_wait();
        for (int call = 0; call < 50 && device_case.launch_status().ok(); ++call)
          device_case.launch_to_check(stream.get());
        CHECK_EQ(cudaStreamSynchronize(stream.get()), cudaSuccess);
      };
      {
        const std::jthread other(repeat, std::ref(testers[0].device_case()));
        repeat(testers[1].device_case());
      }
      for (VariantTester& tester : testers) {
        INFO(tester.describe(implementation));
        CHECK_EQ(tester.checker().validate(tester.device_case()).error_message, "");
      }
    }
  });
}

TEST_CASE("a call finishes while another kernel occupies most of the GPU") {
  for_each_operation([](const Operation& operation) {
    const auto other_stream = make_stream(cudaStreamNonBlocking);
    VariantTester tester;
    tester.load(make_exact_case(operation, "lognormal", 8'000'001));
    for (const Implementation& implementation : tester.variants()) {
      INFO(tester.describe(implementation));
      tester.device_case().prepare_launch(
          implementation);  // May allocate, which would wait for the other kernel.
      launch_background_load(other_stream.get(), implementation.variant.info.name == "auto" ? 300 : 30);
      tester.device_case().launch_to_check();
      CHECK_EQ(tester.checker().validate(tester.device_case()).error_message, "");
      require(to_status(cudaStreamSynchronize(other_stream.get())));
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
