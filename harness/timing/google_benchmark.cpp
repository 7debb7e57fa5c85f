#include "timing/google_benchmark.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"

namespace segkit::harness {
namespace {

/// Removes the variables that set the library's flags: BENCHMARK_*, and V for its log level. They would
/// truncate files (BENCHMARK_OUT) or change what is measured, and not all can be overridden by an argument.
void remove_benchmark_variables(int /*argc*/, char** /*argv*/, char** environment) {
  char** retained_end = environment;
  for (char** entry = environment; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (!assignment.starts_with("BENCHMARK_") && !assignment.starts_with("V=")) *retained_end++ = *entry;
  }
  *retained_end = nullptr;
}

/// The library reads the environment in its static initializers, and only `.preinit_array` runs before those.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto benchmark_preinit_hook =
    &remove_benchmark_variables;

/// One use of Google Benchmark's global registry. Captures what the library would print.
class Registry final : public benchmark::BenchmarkReporter {
 public:
  explicit Registry(bool list_only) {
    static std::string program = "segkit";  // The library keeps a pointer to it.
    std::string flag = std::string("--benchmark_list_tests=") + (list_only ? "true" : "false");
    std::array arguments{program.data(), flag.data()};
    int count = arguments.size();
    benchmark::Initialize(&count, arguments.data());
    SetOutputStream(&listing);
    SetErrorStream(&errors);
  }
  ~Registry() override { benchmark::ClearRegisteredBenchmarks(); }

  static auto* add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
    return benchmark::RegisterBenchmark(name.c_str(), body);
  }

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& report) override {
    runs.insert(runs.end(), report.begin(), report.end());
  }

  std::stringstream listing;
  std::ostringstream errors;
  std::vector<Run> runs;
};

}  // namespace

std::set<std::string> filter_names(const std::vector<std::string>& names, const std::string& filter) {
  Registry registry(/*list_only=*/true);
  for (const std::string& name : names) Registry::add(name, {});
  if (benchmark::RunSpecifiedBenchmarks(&registry, filter) == 0) {
    throw InputError("--filter: " + std::string(trim(registry.errors.view(), "\n")) + "\nnames look like " +
                     names.at(0));
  }
  std::set<std::string> matches;
  for (std::string name; std::getline(registry.listing, name);) matches.insert(name);
  return matches;
}

std::vector<Measurement> measure_repeatedly(const std::string& name, int repetitions,
                                            const std::function<Samples()>& sample) {
  std::vector<Samples> all_samples;
  std::exception_ptr failure;  // Rethrown later, because the library aborts if only some repetitions fail.
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        if (!failure) state.SetIterationTime(all_samples.emplace_back(sample()).median_us * 1e-6);
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  Registry registry(/*list_only=*/false);
  // One iteration runs the sampler, because the library's own stopping rule would run a short kernel for a
  // second.
  Registry::add(name, body)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks(&registry, "all");
  if (failure) std::rethrow_exception(failure);

  std::vector<Measurement> measurements;
  for (const Registry::Run& run : registry.runs) {
    Measurement measurement{.repetitions = repetitions, .time = run.GetAdjustedRealTime()};
    if (run.run_type == Registry::Run::RT_Iteration) {
      measurement.repetition = static_cast<int>(run.repetition_index);
      measurement.samples = all_samples.at(run.repetition_index);
    } else {
      measurement.aggregate = run.aggregate_name;
      measurement.is_ratio = run.aggregate_unit == benchmark::kPercentage;
      if (measurement.is_ratio) measurement.time = run.real_accumulated_time;
    }
    measurements.push_back(measurement);
  }
  return measurements;
}

}  // namespace segkit::harness
