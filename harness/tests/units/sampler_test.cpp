#include "timing/sampler.hpp"

#include "tests/fixtures.hpp"

namespace segkit::harness {
namespace {

/// Cycles through `times`.
class FakeTimer final : public Timer {
 public:
  explicit FakeTimer(std::vector<double> times) : times_(std::move(times)) {}
  double measure_microseconds(const Work&, Cache) override { return times_[calls++ % times_.size()]; }
  std::vector<Work> make_streaming_kernels(Traffic) override { return {}; }

  size_t calls = 0;

 private:
  std::vector<double> times_;
};

constexpr double one_hour_ms = 3.6e6;

}  // namespace

TEST_SUITE_BEGIN("sampler");

TEST_CASE("an outlier moves neither the median nor the spread") {
  const Samples samples = summarize({11, 9000, 9, 10, 8});
  CHECK_EQ(samples.median_us, 10);
  CHECK_EQ(samples.min_us, 8);
  CHECK_EQ(samples.spread, doctest::Approx(0.2));
}

TEST_CASE("constant times converge early, and noisy ones are sampled more") {
  FakeTimer steady({50});
  CHECK_EQ(Sampler(steady, Cache::cold, one_hour_ms).sample({}).count, 15);
  CHECK_EQ(steady.calls, 16);  // The warm-up is not a sample.
  FakeTimer noisy({40, 50, 60});
  CHECK_EQ(Sampler(noisy, Cache::cold, one_hour_ms).sample({}).count, 200);
}

TEST_CASE("work that exceeds the time cap runs once") {
  FakeTimer slow({2e6});
  CHECK_EQ(Sampler(slow, Cache::cold, 100).sample({}).median_us, 2e6);
  CHECK_EQ(slow.calls, 1);
}

TEST_SUITE_END();

}  // namespace segkit::harness
