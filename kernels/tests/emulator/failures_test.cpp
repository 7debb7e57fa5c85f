// Kernels that would hang or fault on a GPU fail with an error message on the emulator.
#include <fnmatch.h>

#include "fixtures.hpp"

namespace segkit {
namespace {

constexpr LaunchConfig default_config{5, 64};

__device__ bool is_faulting_thread() { return blockIdx.x == 3 && gpu::thread() == 37; }

__global__ void mix_barrier_and_shuffle() {
  if (!is_faulting_thread()) gpu::shuffle(1, 0);
  __syncthreads();
}

__global__ void exit_before_shuffle() {
  if (!is_faulting_thread()) gpu::shuffle(1, 0);
}

__global__ void exit_before_barrier() {
  if (!is_faulting_thread()) __syncthreads();
}

__global__ void call_different_barriers() {
  if (is_faulting_thread()) {
    __syncthreads();
    return;
  }
  __syncthreads();
}

__global__ void call_different_collectives() {
  if (is_faulting_thread()) {
    gpu::ballot(true);
  } else {
    gpu::shuffle(1, 0);
  }
}

template <class Flag>
__global__ void spin_on_flag(const Flag* flag) {
  while (is_faulting_thread() && gpu::load_acquire(flag) == 0) {
  }
  __syncthreads();
}

__global__ void spin_on_lock(uint32_t* lock) {
  while (is_faulting_thread() && gpu::atomic_compare_swap(lock, 0U, 1U) != 0) {
  }
}

__global__ void repeat_no_op_atomics(uint32_t* address) {
  for (int i = 0; i < 30'000; ++i) gpu::atomic_max(address, gpu::atomic_add(address, 0U));
}

__global__ void wait_for_last_block(uint32_t* flag) {
  if (gpu::thread() != 0) return;
  if (blockIdx.x == gridDim.x - 1) gpu::store_release(flag, 1);
  while (gpu::load_acquire(flag) == 0) {
  }
}

template <int Bytes>
__global__ void declare_shared_memory() {
  SEGKIT_SHARED(char, bytes, Bytes);
  bytes[gpu::thread()] = 0;
}

__global__ void copy_misaligned(const char* global) {
  SEGKIT_SHARED(char, bytes, 16);
  if (is_faulting_thread()) gpu::AsyncCopy(false).copy<8>(bytes, global + 4);
}

__global__ void count_threads(int* count) {
  __syncthreads();
  gpu::atomic_add(count, gpu::shuffle(1, 0));
}

/// Checks that the launch fails with a message that matches the glob `expected_pattern`, and that the next
/// launch succeeds.
template <auto Kernel, class... Arguments>
void check_launch_fails(const std::string& expected_pattern, LaunchConfig config,
                        const Arguments&... arguments) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    const Emulation emulation({.schedule_seed = seed});
    const Status status = gpu::launch<Kernel>(config, nullptr, arguments...);
    CHECK_EQ(status.code, Status::Code::device_failure);
    CHECK_MESSAGE(fnmatch(expected_pattern.c_str(), status.message.c_str(), 0) == 0, status.message);

    int count = 0;
    require(gpu::launch<count_threads>(default_config, nullptr, &count));
    CHECK_EQ(count, default_config.blocks * default_config.threads);
  }
}

}  // namespace

TEST_SUITE_BEGIN("failures");

TEST_CASE("a deadlock reports the waiting thread and the missing thread") {
  check_launch_fails<mix_barrier_and_shuffle>(
      "kernel mix_barrier_and_shuffle, block 3: deadlock: thread 32 waits for its warp in shuffle, "
      "but thread 37 waits at the barrier at failures_test.cpp:*",
      default_config);
  check_launch_fails<exit_before_shuffle>(
      "kernel exit_before_shuffle, block 3: deadlock: thread 32 waits for its warp in shuffle, but thread 37 "
      "has exited",
      default_config);
}

TEST_CASE("a divergent barrier reports its source locations") {
  check_launch_fails<exit_before_barrier>(
      "kernel exit_before_barrier, block 3: divergent barrier: thread 0 waits at the barrier at "
      "failures_test.cpp:*, but thread 37 has exited",
      default_config);
  check_launch_fails<call_different_barriers>(
      "kernel call_different_barriers, block 3: divergent barrier: thread [0-9]* is at the barrier at "
      "failures_test.cpp:*, but other threads wait at the barrier at failures_test.cpp:*",
      default_config);
}

TEST_CASE("a divergent warp reports both collectives") {
  check_launch_fails<call_different_collectives>(
      "kernel call_different_collectives, block 3: divergent warp: thread 37 is in ballot, but other lanes "
      "wait in shuffle",
      default_config);
}

TEST_CASE("a livelock reports the thread that spins on a flag or a lock") {
  uint32_t word = 0;
  check_launch_fails<spin_on_flag<uint32_t>>(
      "kernel spin_on_flag, block 3: livelock: thread 37 spins *; 0 blocks have not started", default_config,
      &word);
  word = 1;
  check_launch_fails<spin_on_lock>("kernel spin_on_lock, block 3: livelock: thread 37 spins *",
                                   default_config, &word);
}

TEST_CASE("repeated atomic adds of zero are not a livelock") {
  uint32_t word = 7;
  CHECK(gpu::launch<repeat_no_op_atomics>({1, warp_size}, nullptr, &word).ok());
}

TEST_CASE("waiting for another block is a livelock only if that block cannot become resident") {
  uint32_t flag = 0;
  check_launch_fails<wait_for_last_block>(
      "kernel wait_for_last_block, block *: livelock: thread 0 *; 92 blocks have not started", {100, 32},
      &flag);
  CHECK_EQ(gpu::launch<wait_for_last_block>({8, 32}, nullptr, &flag).message, "");
}

TEST_CASE("excess shared memory, a misaligned copy and an invalid block size are rejected") {
  check_launch_fails<declare_shared_memory<48 * 1024 + 1>>(
      "kernel declare_shared_memory, block *: too much shared memory: thread * 49153 bytes (49153 static), "
      "expected at most 232448 (49152 static)",
      default_config);
  CHECK_EQ(gpu::launch<declare_shared_memory<48 * 1024>>(default_config, nullptr).message, "");
  alignas(16) const char global[16] = {};
  check_launch_fails<copy_misaligned>("kernel copy_misaligned, block 3: misaligned copy: thread 37 * 8 bytes",
                                      default_config, global);
  check_launch_fails<exit_before_barrier>("cannot launch with blocks = 1, threads = 48: *", {1, 48});
}

TEST_SUITE_END();

}  // namespace segkit
