// Conformance: every primitive of segkit/gpu/, against the same expected values on a GPU and on the emulator.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "device_array.hpp"
#include "segkit/gpu/gpu.hpp"

namespace segkit {
namespace {

/// Three blocks of three warps, so that no count is a power of two or equal to `warp_size`.
constexpr int block_count = 3;
constexpr int block_threads = 96;
constexpr int grid_threads = block_count * block_threads;

template <auto Kernel, class... Arguments>
void launch_and_synchronize(LaunchConfig config, const Arguments&... arguments) {
  require(gpu::launch<Kernel>(config, nullptr, arguments...));
  require(backend().synchronize(nullptr));
}

template <auto Probe, class T, class... Arguments>
__global__ void probe_kernel(T* results, Arguments... arguments) {
  results[gpu::grid_thread()] = Probe(arguments...);
}

/// Returns the value of `Probe(arguments...)` in each thread of the grid.
template <auto Probe, class T = int64_t, class... Arguments>
std::vector<T> run_probe(Arguments... arguments) {
  DeviceArray<T> results(grid_threads);
  launch_and_synchronize<probe_kernel<Probe, T, Arguments...>>({block_count, block_threads}, results.data(),
                                                               arguments...);
  return results.read();
}

/// Returns the first `i` with `values[i] != expected(i)`, or -1.
template <class T, class Expected>
int find_first_mismatch(const std::vector<T>& values, Expected expected) {
  for (int i = 0; i < std::ssize(values); ++i) {
    if (values[i] != static_cast<T>(expected(i))) return i;
  }
  return -1;
}

#define CHECK_EACH(values, ...) \
  CHECK_EQ(find_first_mismatch(values, [&]([[maybe_unused]] int i) { return __VA_ARGS__; }), -1)

template <class T>
std::vector<T> to_sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace

TEST_SUITE_BEGIN("primitives");

// ---- Thread indices and bit intrinsics

namespace {

__device__ int64_t encode_block_indices() { return gpu::thread() * 10000 + gpu::warp() * 100 + gpu::lane(); }
__device__ int64_t encode_grid_indices() {
  return gpu::grid_thread() * 100000 + blockDim.x * 100 + gridDim.x * 10 + blockIdx.x;
}

__device__ int64_t encode_bit_counts() {
  const uint32_t bits = gpu::thread() < warp_size ? 5U << gpu::thread() : 0;
  return __popc(bits) * 10000 + __clz(bits) * 100 + __ffs(bits);
}

}  // namespace

TEST_CASE("thread, warp, lane and block indices are consistent") {
  CHECK_EACH(run_probe<encode_block_indices>(),
             i % block_threads * 10000 + i % block_threads / 32 * 100 + i % 32);
  CHECK_EACH(run_probe<encode_grid_indices>(),
             i * 100000 + block_threads * 100 + block_count * 10 + i / block_threads);
}

TEST_CASE("__popc, __clz and __ffs are correct, including on zero") {
  const std::vector<int64_t> counts = run_probe<encode_bit_counts>();
  CHECK_EQ(counts[0], 2'29'01);
  CHECK_EQ(counts[29], 2'00'30);
  CHECK_EQ(counts[31], 1'00'32);
  CHECK_EQ(counts[32], 32'00);
}

// ---- Warps

namespace {

template <int Size>
struct Bytes {
  uint8_t bytes[Size];

  bool operator==(const Bytes&) const = default;

  __host__ __device__ static Bytes from_thread(int64_t thread) {
    Bytes value{};
    for (int i = 0; i < Size; ++i) value.bytes[i] = static_cast<uint8_t>(thread * 7 + i);
    return value;
  }
};

template <class T>
__device__ T shuffle_from_higher_lane(int distance) {
  return gpu::shuffle(T::from_thread(gpu::grid_thread()), gpu::lane() + distance);
}

template <class T>
__device__ T shuffle_from_lower_lane(int distance) {
  return gpu::shuffle_up(T::from_thread(gpu::grid_thread()), distance);
}

template <class T>
void check_shuffles() {
  for (const int distance : {0, 1, 5, 31}) {
    CAPTURE(distance);
    CHECK_EACH((run_probe<shuffle_from_higher_lane<T>, T>(distance)),
               T::from_thread(i - i % 32 + (i + distance) % 32));
    CHECK_EACH((run_probe<shuffle_from_lower_lane<T>, T>(distance)),
               T::from_thread(i % 32 < distance ? i : i - distance));
  }
}

__device__ int64_t ballot_lanes_modulo(int step) { return gpu::ballot(gpu::lane() % step == gpu::warp()); }

/// Lanes 4 apart have equal low bits, and lanes 16 apart have equal values.
template <int Bits>
__device__ int64_t match_low_bits() {
  return gpu::match_any<Bits>((gpu::lane() % 4 << (Bits - 2) % 30) + (gpu::lane() / 4 % 4 << 29) +
                              gpu::warp() % 2);
}

__device__ int64_t reverse_in_warp() {
  SEGKIT_SHARED(int64_t, shared_values, block_threads);
  shared_values[gpu::thread()] = gpu::grid_thread();
  __syncwarp();
  return shared_values[gpu::thread() ^ 31];
}

}  // namespace

TEST_CASE("shuffles move values of any size; the source lane wraps around, except in shuffle_up") {
  check_shuffles<Bytes<1>>();
  check_shuffles<Bytes<4>>();
  check_shuffles<Bytes<11>>();
  check_shuffles<Bytes<23>>();
}

TEST_CASE("ballot returns one bit per lane of the calling warp") {
  CHECK_EACH(run_probe<ballot_lanes_modulo>(4), 0x11111111U << i % block_threads / 32);
  CHECK_EACH(run_probe<ballot_lanes_modulo>(1), i % block_threads < 32 ? ~0U : 0U);
}

TEST_CASE("match_any returns the lanes whose low bits are equal") {
  CHECK_EACH(run_probe<match_low_bits<8>>(), 0x11111111U << i % 4);
  CHECK_EACH(run_probe<match_low_bits<9>>(), 0x11111111U << i % 4);
  CHECK_EACH(run_probe<match_low_bits<32>>(), 0x00010001U << i % 16);
}

TEST_CASE("__syncwarp orders a warp's shared memory accesses") {
  CHECK_EACH(run_probe<reverse_in_warp>(), i ^ 31);
}

// ---- Blocks

namespace {

__device__ int64_t reverse_in_block() {
  SEGKIT_SHARED(int64_t, high, block_threads);
  SEGKIT_SHARED(int64_t, low, block_threads);
  high[gpu::thread()] = gpu::grid_thread() * 1000;
  low[gpu::thread()] = gpu::thread();
  __syncthreads();
  return high[block_threads - 1 - gpu::thread()] + low[gpu::thread()];
}

__device__ int64_t get_shared_misalignment() {
  struct alignas(64) Line {
    char byte;
  };
  SEGKIT_SHARED(char, odd, 3);
  SEGKIT_SHARED(char, next, 1);
  SEGKIT_SHARED(Line, line, 1);
  return (reinterpret_cast<uintptr_t>(odd) | reinterpret_cast<uintptr_t>(next)) % 16 +
         reinterpret_cast<uintptr_t>(line) % 64;
}

__global__ void reverse_in_dynamic_shared(int count, int64_t* results) {
  SEGKIT_SHARED(int, static_values, block_threads);
  int* const shared_values = gpu::get_dynamic_shared<int>();
  for (int i = gpu::thread(); i < count; i += block_threads) shared_values[i] = i + blockIdx.x;
  static_values[gpu::thread()] = -count;
  __syncthreads();
  results[gpu::grid_thread()] = shared_values[count - 1 - gpu::thread()] + static_values[gpu::thread()];
}

__device__ int64_t vote_twice(int voting_thread) {
  const bool first = __syncthreads_or(gpu::grid_thread() == voting_thread);
  const bool second = __syncthreads_or(0);
  return first + 2 * second;
}

}  // namespace

TEST_CASE("shared arrays are disjoint, aligned and private to their block") {
  CHECK_EACH(
      run_probe<reverse_in_block>(),
      (i / block_threads * block_threads + block_threads - 1 - i % block_threads) * 1000 + i % block_threads);
  CHECK_EACH(run_probe<get_shared_misalignment>(), 0);
}

TEST_CASE("a block can use nearly all the shared memory that the device reports") {
  const size_t bytes = gpu::get_device_properties().shared_bytes - 1024;
  REQUIRE_GT(bytes, 48 * 1024);
  DeviceArray<int64_t> results(grid_threads);
  launch_and_synchronize<reverse_in_dynamic_shared>(
      {.blocks = block_count, .threads = block_threads, .shared_bytes = bytes},
      static_cast<int>(bytes / sizeof(int)), results.data());
  CHECK_EACH(results.read(), i / block_threads - 1 - i % block_threads);
}

TEST_CASE("__syncthreads_or returns one thread's predicate to its block, at that barrier only") {
  for (const int voting_thread : {0, block_threads + 40, grid_threads - 1}) {
    CHECK_EACH(run_probe<vote_twice>(voting_thread), i / block_threads == voting_thread / block_threads);
  }
}

// ---- Atomics

namespace {

template <class T>
__device__ T apply_atomic_add(T* accumulator, T step) {
  return gpu::atomic_add(accumulator, step);
}

template <class T>
void check_atomic_add(T step) {
  DeviceArray<T> accumulator(1);
  CHECK_EACH(to_sorted(run_probe<apply_atomic_add<T>, T>(accumulator.data(), step)),
             step * (step > 0 ? i : grid_threads - 1 - i));
  CHECK_EQ(accumulator.read()[0], step * grid_threads);
}

__device__ uint64_t apply_atomic_min(uint64_t* accumulator) {
  return gpu::atomic_min(accumulator, (gpu::grid_thread() + 1ULL) << 55);
}

template <class Word>
__device__ Word apply_atomic_max(Word* accumulator) {
  return gpu::atomic_max(accumulator, static_cast<Word>(gpu::grid_thread() + 1) << (8 * sizeof(Word) - 9));
}

template <class Word>
void check_atomic_max() {
  DeviceArray<Word> accumulator(1);
  const std::vector<Word> old = run_probe<apply_atomic_max<Word>, Word>(accumulator.data());
  CHECK_EQ(std::count(old.begin(), old.end(), 0), 1);
  CHECK_EQ(accumulator.read()[0], Word{grid_threads} << (8 * sizeof(Word) - 9));
}

template <class Word>
__device__ Word add_with_compare_swap(Word* accumulator, Word step) {
  for (Word expected = 0;;) {
    const Word observed = gpu::atomic_compare_swap(accumulator, expected, expected + step);
    if (observed == expected) return observed;
    expected = observed;
  }
}

template <class Word>
void check_compare_swap(Word step) {
  DeviceArray<Word> accumulator(1);
  CHECK_EACH(to_sorted(run_probe<add_with_compare_swap<Word>, Word>(accumulator.data(), step)), step * i);
  CHECK_EQ(accumulator.read()[0], step * grid_threads);
}

}  // namespace

TEST_CASE("atomic_add loses no updates and returns the old value") {
  check_atomic_add<int32_t>(-3);
  check_atomic_add<uint32_t>(3);
  check_atomic_add<int64_t>(-(int64_t{1} << 40));
  check_atomic_add<float>(0.5F);
  check_atomic_add<double>(1 + 0x1p-40);
}

TEST_CASE("a 64-bit atomic_add wraps around") {
  DeviceArray<int64_t> accumulator{INT64_MAX};
  run_probe<apply_atomic_add<int64_t>>(accumulator.data(), int64_t{1});
  CHECK_EQ(accumulator.read()[0], INT64_MIN + grid_threads - 1);
}

TEST_CASE("atomic_min is unsigned and returns the old value") {
  DeviceArray<uint64_t> accumulator{UINT64_MAX};
  const std::vector<uint64_t> old = run_probe<apply_atomic_min, uint64_t>(accumulator.data());
  CHECK_EQ(std::count(old.begin(), old.end(), UINT64_MAX), 1);
  CHECK_EQ(accumulator.read()[0], uint64_t{1} << 55);
}

TEST_CASE("atomic_max is unsigned and returns the old value") {
  check_atomic_max<uint32_t>();
  check_atomic_max<uint64_t>();
}

TEST_CASE("atomic_compare_swap succeeds in one thread per value") {
  check_compare_swap<uint32_t>(3);
  check_compare_swap<uint64_t>(uint64_t{3} << 32);
}

// ---- Acquire and release

namespace {

constexpr int message_words = 8;

/// A chained scan: each block acquires the message of the block that started before it, adds each word's
/// index to the word, and releases the result.
__global__ void chain_with_flags(uint32_t* block_counter, uint32_t* flags, int* messages) {
  if (gpu::thread() != 0) return;
  const uint32_t block_rank = gpu::atomic_add(block_counter, 1U);
  int* received = messages + block_rank * message_words;
  while (block_rank > 0 && gpu::load_acquire(&flags[block_rank - 1]) != block_rank) {
  }
  for (int word = 0; word < message_words; ++word) received[message_words + word] = received[word] + word;
  gpu::store_release(&flags[block_rank], block_rank + 1);
}

}  // namespace

TEST_CASE("load_acquire of a flag makes the writes before its store_release visible") {
  constexpr int chain_length = 500;
  const DeviceArray<uint32_t> block_counter(1);
  const DeviceArray<uint32_t> flags(chain_length);
  DeviceArray<int> messages(size_t{chain_length + 1} * message_words);
  launch_and_synchronize<chain_with_flags>({chain_length, warp_size}, block_counter.data(), flags.data(),
                                           messages.data());
  CHECK_EACH(messages.read(), i / message_words * (i % message_words));
}

namespace {

/// Like `chain_with_flags`, but the last word of the 16-byte message is the flag.
__global__ void chain_with_vectors(uint32_t* block_counter, Vec128* words) {
  if (gpu::thread() != 0) return;
  const uint32_t block_rank = gpu::atomic_add(block_counter, 1U);
  Vec128 received{};
  while (block_rank > 0 && received.words[3] == 0) received = gpu::load_relaxed(&words[block_rank]);
  for (int word = 0; word < 4; ++word) received.words[word] += word + 1;
  gpu::store_relaxed(&words[block_rank + 1], received);
}

}  // namespace

TEST_CASE("relaxed 16-byte loads and stores do not tear") {
  constexpr int chain_length = 500;
  const DeviceArray<uint32_t> block_counter(1);
  DeviceArray<uint32_t> words(size_t{chain_length + 1} * 4);
  launch_and_synchronize<chain_with_vectors>({chain_length, warp_size}, block_counter.data(),
                                             reinterpret_cast<Vec128*>(words.data()));
  CHECK_EACH(words.read(), i / 4 * (i % 4 + 1));
}

// ---- Asynchronous copies

namespace {

/// Warp 0 copies `warp_size` words in chunks of `ChunkBytes`, then `bulk_words` more in two bulk copies.
template <int ChunkBytes>
__global__ void copy_through_shared(const int* source, int* destination, int bulk_words, bool evict_first) {
  constexpr int chunk_words = ChunkBytes / sizeof(int);
  SEGKIT_SHARED(int, words, 4096);
  const int count = warp_size + bulk_words;
  source += blockIdx.x * count;
  if (gpu::thread() == 0) gpu::prefetch(source + 1, (count - 1) * sizeof(int));
  if (gpu::warp() == 0) {
    const gpu::AsyncCopy async_copy(evict_first);
    const int first_word = gpu::lane() * chunk_words;
    if (first_word < warp_size) async_copy.copy<ChunkBytes>(words + first_word, source + first_word);
    const int half = bulk_words / 8 * 4;
    async_copy.copy_bulk(words + warp_size, source + warp_size, half * sizeof(int));
    async_copy.copy_bulk(words + warp_size + half, source + warp_size + half,
                         (bulk_words - half) * sizeof(int));
    async_copy.wait();
  }
  __syncthreads();
  for (int word = gpu::thread(); word < count; word += block_threads)
    destination[blockIdx.x * count + word] = words[word];
}

template <int ChunkBytes>
void check_copies() {
  for (const bool evict_first : {false, true}) {
    for (const int bulk_words : {0, 4, 132, 4064}) {
      CAPTURE(bulk_words);
      std::vector<int> words(size_t{block_count} * (warp_size + bulk_words));
      std::iota(words.begin(), words.end(),
                bulk_words * ChunkBytes + evict_first);  // Differs from stale shared memory.
      const DeviceArray<int> source(words);
      DeviceArray<int> destination(words.size());
      launch_and_synchronize<copy_through_shared<ChunkBytes>>({block_count, block_threads}, source.data(),
                                                              destination.data(), bulk_words, evict_first);
      CHECK_EACH(destination.read(), words[i]);
    }
  }
}

}  // namespace

TEST_CASE("asynchronous copies of every size are visible after wait and a barrier") {
  check_copies<4>();
  check_copies<8>();
  check_copies<16>();
}

// ---- Floating point

namespace {

template <class Float>
__device__ Float compute_pair_extremum(const Float* values, int count, bool is_maximum) {
  const Float a = values[gpu::grid_thread() / count % count];
  const Float b = values[gpu::grid_thread() % count];
  return is_maximum ? gpu::maximum(a, b) : gpu::minimum(a, b);
}

/// Distinguishes -0 from +0, and treats all NaNs as equal.
template <class Float>
bool are_identical(Float a, Float b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class Float>
void check_minimum_and_maximum() {
  using Limits = std::numeric_limits<Float>;
  const Float nan = Limits::quiet_NaN();
  const std::vector<Float> ascending{-Limits::infinity(), -1.5, -0.0, 0.0, Limits::denorm_min(), 2,
                                     Limits::infinity(),  nan,  -nan};
  const int count = static_cast<int>(ascending.size());
  const DeviceArray<Float> values(ascending);
  for (const bool is_maximum : {false, true}) {
    const std::vector<Float> results =
        run_probe<compute_pair_extremum<Float>, Float>(values.data(), count, is_maximum);
    for (int i = 0; i < count * count; ++i) {
      const Float low = ascending[std::min(i / count, i % count)];
      const Float high = ascending[std::max(i / count, i % count)];
      INFO(low, " and ", high, " returned ", results[i]);
      CHECK(are_identical(results[i], is_maximum || std::isnan(high) ? high : low));
    }
  }
}

__global__ void canonicalize_floats(float* values, float sign) {
  values[gpu::thread()] = gpu::canonicalize_float(values[gpu::thread()], sign);
}

__global__ void widen_halves(float* values) {
  values[gpu::grid_thread()] = gpu::to_float(Half{static_cast<uint16_t>(gpu::grid_thread())});
}

float decode_half(int bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float sign = bits >> 15 ? -1.0F : 1.0F;
  if (exponent == 31) return fraction == 0 ? sign * INFINITY : NAN;
  return sign * (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
}

}  // namespace

TEST_CASE("minimum and maximum propagate NaN, and order -0 below +0") {
  check_minimum_and_maximum<float>();
  check_minimum_and_maximum<double>();
}

TEST_CASE("canonicalize_float maps zeros to +0 and NaNs to one NaN, and multiplies the rest by sign") {
  constexpr uint32_t nan = 0x7fffffff;
  std::vector<uint32_t> bits{0x80000000, 0x7fc00000, 0xffc00001, 0x7f800001,
                             0x00000001, 0x80000001, 0xff800000, 0xbfc00000};
  std::vector<uint32_t> expected{0x00000000, nan, nan, nan, 0x00000001, 0x80000001, 0xff800000, 0xbfc00000};
  bits.resize(warp_size);
  expected.resize(warp_size);
  DeviceArray<uint32_t> values(bits);
  launch_and_synchronize<canonicalize_floats>({1, warp_size}, reinterpret_cast<float*>(values.data()), 1.0F);
  CHECK_EACH(values.read(), expected[i]);
  launch_and_synchronize<canonicalize_floats>({1, warp_size}, reinterpret_cast<float*>(values.data()), -1.0F);
  CHECK_EACH(values.read(),
             (expected[i] == 0 || expected[i] == nan ? expected[i] : expected[i] ^ 0x80000000));
}

TEST_CASE("to_float converts every half exactly") {
  constexpr int half_count = 1 << 16;
  DeviceArray<float> values(half_count);
  launch_and_synchronize<widen_halves>({half_count / 256, 256}, values.data());
  const std::vector<float>& floats = values.read();
  int mismatch_count = 0;
  for (int bits = 0; bits < half_count; ++bits)
    mismatch_count += !are_identical(floats[bits], decode_half(bits));
  CHECK_EQ(mismatch_count, 0);
}

// ---- Host API

namespace {

/// Triggers the dependent launch at once, then writes `values` slowly, so that the next kernel overlaps.
__global__ void write_slowly(int64_t* values, int step_count) {
  gpu::trigger_dependent_launch();
  for (int step = 0; step < step_count; ++step)
    gpu::atomic_add(&values[gpu::grid_thread()], gpu::grid_thread());
}

__global__ void read_reversed(const int64_t* values, int64_t* copies) {
  gpu::grid_dependency_sync();
  copies[gpu::grid_thread()] = values[grid_threads - 1 - gpu::grid_thread()];
}

__global__ __launch_bounds__(gpu::max_resident_threads / 2, 2) void count_threads(int* count) {
  gpu::atomic_add(count, 1);
}

}  // namespace

TEST_CASE("after grid_dependency_sync, a programmatic launch sees all writes of the previous kernel") {
  constexpr int step_count = 2000;
  // Lazy module loading prevents overlap at a kernel's first launch, so the test repeats.
  for (int round = 0; round < 3; ++round) {
    const DeviceArray<int64_t> values(grid_threads);
    DeviceArray<int64_t> copies(grid_threads);
    require(gpu::launch<write_slowly>({block_count, block_threads}, nullptr, values.data(), step_count));
    launch_and_synchronize<read_reversed>({block_count, block_threads, /*programmatic_launch=*/true},
                                          values.data(), copies.data());
    CHECK_EACH(copies.read(), (grid_threads - 1 - i) * step_count);
  }
}

TEST_CASE("an empty grid is a no-op, and an invalid launch configuration is rejected") {
  DeviceArray<int> count(1);
  const auto get_launch_code = [&](LaunchConfig config) {
    return gpu::launch<count_threads>(config, nullptr, count.data()).code;
  };
  CHECK_EQ(get_launch_code({0, block_threads}), Status::Code::ok);
  CHECK_EQ(get_launch_code({int64_t{1} << 31, block_threads}), Status::Code::unsupported);
  CHECK_EQ(get_launch_code({1, 2048}), Status::Code::device_failure);
  CHECK_EQ(get_launch_code({2, 512}), Status::Code::ok);
  CHECK_EQ(count.read()[0], 1024);
}

TEST_CASE("memset_async writes exactly its range") {
  DeviceArray<uint8_t> bytes(100);
  require(gpu::memset_async(bytes.data() + 3, 0xab, 41, nullptr));
  require(gpu::memset_async(nullptr, 0xab, 0, nullptr));
  CHECK_EACH(bytes.read(), 3 <= i && i < 44 ? 0xab : 0);
}

TEST_CASE("get_device_properties and the backend report the same device") {
  Device device;
  require(backend().describe(device));
  CHECK_GT(device.multiprocessors, 0);
  CHECK_EQ(gpu::get_device_properties().multiprocessors, device.multiprocessors);
  CHECK_EQ(gpu::get_device_properties().l2_bytes, device.l2_bytes);
}

TEST_SUITE_END();

}  // namespace segkit
