// Unit tests of the fixed-point accumulators and the hot-key detection of `scatter_reduce`. A complete call
// shows their accuracy and speed only on very large inputs.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "affine_maps.hpp"
#include "device_array.hpp"
#include "segkit/scatter_reduce/detail/fixed_point.hpp"
#include "segkit/scatter_reduce/detail/hot_keys.hpp"

namespace segkit::tests {
namespace {

using ops::scatter_reduce::FixedPoint;
using HotKeys = ops::scatter_reduce::HotKeys<Plus<double>>;

constexpr int block_threads = 64;

template <class Accumulator>
struct SumResult {
  Accumulator sum;
  uint32_t spill_count;
};

/// Sums `items` in `*counter` and adds corrections to `result->sum`. The first `block_threads` items are the
/// samples that set the scale.
template <class Item, class Accumulator>
__global__ void fixed_point_sum_kernel(const Item* items, int count, int32_t* counter,
                                       SumResult<Accumulator>* result) {
  const auto fixed_point =
      FixedPoint<std::conditional_t<std::is_integral_v<Item>, Accumulator, Item>>::template from_samples<
          block_threads>(items[gpu::thread()]);
  for (int i = gpu::thread(); i < count; i += block_threads) {
    if (fixed_point.add(counter, items[i]) >= 0) continue;
    gpu::atomic_add(&result->sum, fixed_point.get_overflow_correction(items[i]));
    gpu::atomic_add(&result->spill_count, 1U);
  }
  __syncthreads();  // All atomics are complete before thread 0 reads `*counter` and `result->sum`.
  if (gpu::thread() == 0) result->sum += fixed_point.decode(*counter);
}

template <class Accumulator, class Item>
SumResult<Accumulator> sum_in_fixed_point(const std::vector<Item>& values) {
  const DeviceArray<Item> items(values);
  DeviceArray<int32_t> counter(1);
  DeviceArray<SumResult<Accumulator>> result(1);
  require(gpu::launch<fixed_point_sum_kernel<Item, Accumulator>>({1, block_threads}, nullptr, items.data(),
                                                                 static_cast<int>(items.size()),
                                                                 counter.data(), result.data()));
  return result.read()[0];
}

/// Replaces each of `samples` by 1 if its key is hot, and by 0 otherwise.
__global__ void flag_hot_samples_kernel(uint32_t* samples) {
  SEGKIT_SHARED(HotKeys::Storage, storage, 1);
  HotKeys hot_keys(*storage);
  const uint32_t key = samples[gpu::thread()];
  hot_keys.detect_hot_keys(key, /*table_replica_count=*/1);
  samples[gpu::thread()] = hot_keys.find_slot(key) >= 0 ? 1 : 0;
}

/// Returns the number of samples with a hot key, if the samples cycle through `key_count` random keys.
int64_t count_hot_samples(int key_count, int seed) {
  std::vector<uint32_t> keys(HotKeys::block_threads);
  for (int i = 0; i < HotKeys::block_threads; ++i)
    keys[i] = hash_index(seed * HotKeys::block_threads + i % key_count) / 2;
  DeviceArray<uint32_t> samples(keys);
  require(gpu::launch<flag_hot_samples_kernel>({1, HotKeys::block_threads}, nullptr, samples.data()));
  return std::ranges::count(samples.read(), 1);
}

}  // namespace

TEST_SUITE_BEGIN("scatter_accumulators");

TEST_CASE("a fixed-point sum meets the accuracy bound for any samples") {
  constexpr int count = 500;
  for (const float sample : {0.0F, 1e-42F, 1e-30F, 0.1F, -7.0F, 3e38F}) {
    for (int exponent = -126; exponent < 127; exponent += 3) {
      CAPTURE(sample);
      CAPTURE(exponent);
      const float item = std::ldexp(exponent % 2 == 0 ? 1.0039F : -1.1F, exponent);
      std::vector<float> items(block_threads + count, item);
      for (int i = 0; i < block_threads; ++i) items[i] = i % 2 == 0 ? sample : -sample;
      const double expected = count * double{item};
      CHECK_LE(std::abs(sum_in_fixed_point<double>(items).sum - expected),
               1e-5 * std::abs(expected) + 1e-12 * std::abs(double{sample}));
    }
  }
}

TEST_CASE("values of the samples' magnitude rarely spill, at any scale") {
  constexpr int count = 20'000;
  for (const float scale : {1e-20F, 1.0F, -1e30F}) {
    std::vector<float> items(count);
    for (int i = 0; i < count; ++i)
      items[i] = i % 10 == 0 ? 0 : scale * static_cast<float>(hash_index(i) % 1000);
    CHECK_LE(sum_in_fixed_point<double>(items).spill_count, count / 50);
  }
}

TEST_CASE("infinities and NaNs bypass the fixed-point counter") {
  std::vector<float> items(block_threads, 1);
  items[3] = INFINITY;
  CHECK_EQ(sum_in_fixed_point<double>(items).sum, INFINITY);
  items[4] = NAN;
  CHECK(std::isnan(sum_in_fixed_point<double>(items).sum));
}

TEST_CASE("an integer counter spills its overflow carry") {
  for (const int32_t item : {INT32_MAX, INT32_MIN, 1 << 28})
    CHECK_EQ(sum_in_fixed_point<int64_t>(std::vector<int32_t>(1000, item)).sum, int64_t{1000} * item);
}

TEST_CASE("hot keys get slots even if their hashes collide, and other keys do not") {
  for (int seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    for (const int key_count : {1, 2, 8, 16})
      CHECK_EQ(count_hot_samples(key_count, seed), HotKeys::block_threads);
    CHECK_EQ(count_hot_samples(HotKeys::block_threads, seed), 0);
  }
}

TEST_SUITE_END();

}  // namespace segkit::tests
