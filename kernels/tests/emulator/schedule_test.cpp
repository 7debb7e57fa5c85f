// The emulator's schedules, occupancy limits, counters and shared memory poisoning.
#include <algorithm>

#include "fixtures.hpp"

namespace segkit {
namespace {

__global__ void record_execution_order(int* next_rank, int* ranks) {
  ranks[gpu::grid_thread()] = gpu::atomic_add(next_rank, 1);
}

/// Returns each thread's rank in the execution order under `seed`.
std::vector<int> get_execution_order(uint64_t seed) {
  const Emulation emulation({.schedule_seed = seed});
  constexpr LaunchConfig config{40, 64};
  int next_rank = 0;
  std::vector<int> ranks(config.blocks * config.threads);
  require(gpu::launch<record_execution_order>(config, nullptr, &next_rank, ranks.data()));
  return ranks;
}

__global__ void count_resident_blocks(int* resident_count, int* max_count) {
  if (gpu::thread() == 0) *max_count = std::max(*max_count, ++*resident_count);
  for (int iteration = 0; iteration < 50; ++iteration) __syncthreads();
  if (gpu::thread() == 0) --*resident_count;
}

int measure_max_resident_blocks(const Emulator::Settings& settings, int threads) {
  const Emulation emulation(settings);
  int resident_count = 0;
  int max_count = 0;
  require(gpu::launch<count_resident_blocks>({30, threads}, nullptr, &resident_count, &max_count));
  return max_count;
}

__global__ void call_each_primitive(uint32_t* word) {
  __syncthreads();
  __syncthreads_or(1);
  __syncwarp();
  gpu::ballot(true);
  gpu::shuffle(int64_t{1}, 0);
  if (gpu::thread() < 5) gpu::atomic_add(word, 1U);
  if (gpu::thread() < 7) gpu::load_acquire(word);
}

__global__ void read_before_copy_completes(const int* global, int* observed) {
  SEGKIT_SHARED(int, shared, 1);
  if (gpu::thread() != 0) return;
  observed[0] = *shared;
  *shared = 0;
  const gpu::AsyncCopy async_copy(false);
  async_copy.copy<4>(shared, global);
  observed[1] = *shared;
  async_copy.wait();
  observed[2] = *shared;
}

}  // namespace

TEST_SUITE_BEGIN("schedule");

TEST_CASE("the same seed reproduces the schedule, and another seed changes it") {
  const std::vector<int> order = get_execution_order(1);
  CHECK_FALSE(std::is_sorted(order.begin(), order.end()));
  CHECK(get_execution_order(2) != order);
  CHECK(get_execution_order(1) == order);
}

TEST_CASE("the settings and the block size limit the number of resident blocks") {
  CHECK_EQ(measure_max_resident_blocks({.multiprocessors = 1, .blocks_per_multiprocessor = 1}, 32), 1);
  CHECK_EQ(measure_max_resident_blocks({.multiprocessors = 2, .blocks_per_multiprocessor = 3}, 32), 6);
  CHECK_EQ(measure_max_resident_blocks({.multiprocessors = 1, .blocks_per_multiprocessor = 3}, 1024), 2);
}

TEST_CASE("counters count per launch, block, warp and thread, and take_counters resets them") {
  const Emulation emulation;
  uint32_t word = 0;
  for (int launch = 0; launch < 2; ++launch)
    require(gpu::launch<call_each_primitive>({3, 64}, nullptr, &word));
  const Emulator::Counters counters = emulation.take_counters();
  CHECK_EQ(counters.launches, 2);
  CHECK_EQ(counters.blocks, 6);
  CHECK_EQ(counters.barriers, 6 * 2);
  CHECK_EQ(counters.warp_collectives, 6 * 2 * 4);  // A 64-bit shuffle counts twice.
  CHECK_EQ(counters.atomics, 6 * 5);
  CHECK_EQ(counters.polls, 6 * 7);
  CHECK_EQ(emulation.take_counters().blocks, 0);
}

TEST_CASE("shared memory is poisoned initially and while an asynchronous copy is pending") {
  const int global = 42;
  std::vector<int> observed(3);
  require(gpu::launch<read_before_copy_completes>({1, 32}, nullptr, &global, observed.data()));
  CHECK(observed == std::vector<int>{0x7a7a7a7a, 0x7a7a7a7a, 42});
}

TEST_SUITE_END();

}  // namespace segkit
