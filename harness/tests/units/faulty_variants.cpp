#include "tests/units/faulty_variants.hpp"

#include <cmath>
#include <utility>

namespace segkit::harness {
namespace {

constexpr double default_us = 100;
double elapsed_us = default_us;
int slow_launches = 0;

const Variant& get_reference_variant() { return *get_platform().backend.find("reduce"); }

float* get_results(const Problem& problem) { return static_cast<float*>(problem.out_values); }

/// The emulator's device memory is host memory, so `Corrupt` can write to it.
template <class Corrupt>
Variant make_faulty_variant(std::string_view name, Corrupt) {
  Variant variant = get_reference_variant();
  variant.info.name = name;
  variant.supports = [](const Shape& shape) { return shape.dtype == Dtype::f32 && shape.op == Op::sum; };
  variant.launch = [](const Problem& problem, Workspace workspace, Stream stream) {
    SEGKIT_TRY(get_reference_variant().launch(problem, workspace, stream));
    Corrupt{}(problem, workspace);
    return Status{};
  };
  return variant;
}

Variant make_variant_with_launch(std::string_view name, decltype(Variant::launch) launch) {
  Variant variant = get_reference_variant();
  variant.info.name = name;
  variant.launch = launch;
  return variant;
}

/// The second of its tunings is wrong.
Variant make_tunable_variant() {
  static const std::array tunings = [] {
    std::array all{make_faulty_variant("tunable", [](const Problem&, Workspace) { elapsed_us = 95; }),
                   make_faulty_variant(
                       "tunable", [](const Problem& problem, Workspace) { get_results(problem)[0] = NAN; })};
    all[0].tuning = {256, 24};
    all[1].tuning = {128, 8};
    return all;
  }();
  Variant variant = make_variant_with_launch("tunable", get_reference_variant().launch);
  variant.tunings = tunings;
  return variant;
}

std::vector<Variant> make_all_variants() {
  return {
      get_reference_variant(),
      make_tunable_variant(),
      make_faulty_variant("slow",
                          [](const Problem&, Workspace) {
                            elapsed_us = 400'000;
                            ++slow_launches;
                          }),
      make_faulty_variant("nondeterministic",
                          [](const Problem& problem, Workspace) {
                            if (get_platform().backend.emulator()->settings().schedule_seed == 3)
                              get_results(problem)[0] *= 1 + 0x1p-22F;
                          }),
      make_faulty_variant("returns_nan",
                          [](const Problem& problem, Workspace) { get_results(problem)[0] = NAN; }),
      make_faulty_variant("drops_an_item",
                          [](const Problem& problem, Workspace) {
                            get_results(problem)[0] -= *static_cast<const float*>(problem.values);
                          }),
      make_faulty_variant(
          "writes_past_the_end",
          [](const Problem& problem, Workspace) { get_results(problem)[problem.shape.segments] = 0; }),
      make_faulty_variant("writes_before_the_start",
                          [](const Problem& problem, Workspace) { get_results(problem)[-1] = 0; }),
      make_faulty_variant("overruns_its_workspace",
                          [](const Problem&, Workspace workspace) {
                            static_cast<char*>(workspace.data)[workspace.bytes] = 0;
                          }),
      make_faulty_variant(
          "false_input_error",
          [](const Problem& problem, Workspace) { problem.fault->code = 3U << Fault::kind_bits; }),
      make_faulty_variant("misses_input_error",
                          [](const Problem& problem, Workspace) { *problem.fault = {}; }),
      make_variant_with_launch("skips_the_last_segment",
                               [](const Problem& problem, Workspace workspace, Stream stream) {
                                 Problem truncated = problem;
                                 --truncated.shape.segments;
                                 return get_reference_variant().launch(truncated, workspace, stream);
                               }),
      make_variant_with_launch("ignores_fault_pointer",
                               [](const Problem& problem, Workspace workspace, Stream stream) {
                                 Problem unchecked = problem;
                                 unchecked.fault = nullptr;
                                 return get_reference_variant().launch(unchecked, workspace, stream);
                               }),
      make_variant_with_launch("rejects_call",
                               [](const Problem&, Workspace, Stream) {
                                 return Status{Status::Code::invalid_argument, "injected error"};
                               }),
      make_variant_with_launch("deadlocks",
                               [](const Problem&, Workspace, Stream) {
                                 return Status{Status::Code::device_failure, "deadlock in block 3"};
                               }),
  };
}

class FaultInjectingBackend final : public Backend {
 public:
  std::span<const Variant> variants() const override { return variants_; }
  Emulator* emulator() const override { return real_.emulator(); }
  Status describe(Device& device) const override { return real_.describe(device); }
  Status allocate(void*& memory, size_t bytes) const override { return real_.allocate(memory, bytes); }
  void release(void* memory) const override { real_.release(memory); }
  Status copy(void* to, const void* from, size_t bytes) const override { return real_.copy(to, from, bytes); }
  Status fill(void* memory, uint8_t byte, size_t bytes, Stream stream) const override {
    return real_.fill(memory, byte, bytes, stream);
  }
  Status synchronize(Stream stream) const override { return real_.synchronize(stream); }

 private:
  const Backend& real_ = get_platform().backend;
  std::vector<Variant> variants_ = make_all_variants();
};

class ScriptedTimer final : public Timer {
 public:
  double measure_microseconds(const Work& work, Cache) override {
    elapsed_us = default_us;
    work();
    return elapsed_us;
  }
  std::vector<Work> make_streaming_kernels(Traffic) override {
    return {[] { elapsed_us = 90; }, [] { elapsed_us = 80; }, [] { elapsed_us = 85; }};
  }
};

}  // namespace

const Backend& get_faulty_backend() {
  static const FaultInjectingBackend backend;
  return backend;
}

Platform make_timed_platform() {
  const Variant wrong_baseline = make_faulty_variant("wrong_baseline", [](const Problem& problem, Workspace) {
    elapsed_us = 250;
    get_results(problem)[0] += 1;
  });
  return {get_faulty_backend(), {{wrong_baseline, Role::baseline}}, [] {
            return std::make_unique<ScriptedTimer>();
          }};
}

int take_slow_launches() { return std::exchange(slow_launches, 0); }

}  // namespace segkit::harness
