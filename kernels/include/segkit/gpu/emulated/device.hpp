// Device-side primitives on the emulator. gpu/native/device.hpp documents them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "segkit/gpu/emulated/emulator_api.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): these are CUDA's names.
#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)

#define threadIdx (::segkit::emulator::thread_context.thread_index)
#define blockIdx (::segkit::emulator::thread_context.block_index)
#define blockDim (::segkit::emulator::thread_context.block_dim)
#define gridDim (::segkit::emulator::thread_context.grid_dim)

#define SEGKIT_SHARED(Type, name, count) \
  static char name##_key;                \
  auto* const name = static_cast<Type*>( \
      ::segkit::emulator::get_static_shared(&name##_key, sizeof(Type) * (count), alignof(Type)))

#define SEGKIT_OBSERVE_READ(first, count) ::segkit::emulator::notify_read(first, sizeof(*(first)) * (count))

inline void __syncthreads(
    segkit::emulator::SourceLocation location = segkit::emulator::SourceLocation::current()) {
  segkit::emulator::sync_block(false, location);
}
inline int __syncthreads_or(
    int predicate, segkit::emulator::SourceLocation location = segkit::emulator::SourceLocation::current()) {
  return segkit::emulator::sync_block(predicate != 0, location);
}
inline void __syncwarp() { segkit::emulator::exchange_in_warp({}, 1, "__syncwarp"); }

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __clz(unsigned bits) { return std::countl_zero(bits); }
inline int __ffs(unsigned bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

namespace segkit::inline emulated::gpu {

inline constexpr int max_resident_threads = 1024;

template <class T>
T* get_dynamic_shared() {
  return static_cast<T*>(emulator::get_dynamic_shared());
}

/// Returns the `value` of lane `source`, exchanged 16 bytes at a time. Error messages show `collective_name`.
template <class T>
T read_lane(T value, int source, const char* collective_name) {
  char* const bytes = reinterpret_cast<char*>(&value);
  for (size_t offset = 0; offset < sizeof(T); offset += sizeof(Vec128)) {
    const size_t chunk_bytes = std::min(sizeof(T) - offset, sizeof(Vec128));
    Vec128 chunk{};
    std::memcpy(&chunk, bytes + offset, chunk_bytes);
    std::memcpy(bytes + offset,
                &emulator::exchange_in_warp(chunk, chunk_bytes, collective_name).values[source], chunk_bytes);
  }
  return value;
}

template <class T>
T shuffle(const T& value, int source) {
  return read_lane(value, source & (warp_size - 1), "shuffle");
}

template <class T>
T shuffle_up(const T& value, int distance) {
  const int lane = static_cast<int>(threadIdx.x % warp_size);
  return read_lane(value, lane >= distance ? lane - distance : lane, "shuffle_up");
}

inline uint32_t ballot(bool vote) { return emulator::exchange_in_warp({{vote}}, 1, "ballot").ballot; }

template <int Bits>
uint32_t match_any(uint32_t value) {
  value %= uint64_t{1} << Bits;
  const Vec128* lane_values = emulator::exchange_in_warp({{value}}, 1, "match_any").values;
  uint32_t match_mask = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    match_mask |= uint32_t{lane_values[lane].words[0] == value} << lane;
  return match_mask;
}

/// Stores `value` and returns the old value. For livelock detection, a compare-and-swap that leaves the
/// value unchanged counts as a spin. Every other atomic counts as progress, even an add of zero.
template <class T>
T exchange_atomically(T* address, T value, bool is_compare_swap = false) {
  const T old_value = *address;
  *address = value;
  emulator::yield_after_atomic(address, /*made_progress=*/!is_compare_swap || value != old_value);
  return old_value;
}

template <class T>
T atomic_add(T* address, T value) {
  if constexpr (std::is_integral_v<T>) {
    return exchange_atomically(address, static_cast<T>(static_cast<uint64_t>(*address) + value));
  } else {
    return exchange_atomically(address, *address + value);
  }
}

inline uint64_t atomic_min(uint64_t* address, uint64_t value) {
  return exchange_atomically(address, value < *address ? value : *address);
}

template <class Word>
Word atomic_max(Word* address, Word value) {
  return exchange_atomically(address, value > *address ? value : *address);
}

template <class Word>
Word atomic_compare_swap(Word* address, Word expected, Word desired) {
  return exchange_atomically(address, *address == expected ? desired : *address, /*is_compare_swap=*/true);
}

inline void store_relaxed(Vec128* address, Vec128 value) {
  *address = value;
  emulator::yield_after_publish(address);
}

inline Vec128 load_relaxed(const Vec128* address) {
  const Vec128 value = *address;
  emulator::yield_after_poll(address);
  return value;
}

inline void store_release(uint32_t* flag, uint32_t value) {
  *flag = value;
  emulator::yield_after_publish(flag);
}

inline uint32_t load_acquire(const uint32_t* flag) {
  const uint32_t value = *flag;
  emulator::yield_after_poll(flag);
  return value;
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): the native class has state.
class AsyncCopy {
 public:
  explicit AsyncCopy(bool /*evict_first*/) {}

  template <int Bytes>
  void copy(void* shared, const void* global) const {
    static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
    emulator::copy_async(shared, global, Bytes, Bytes);
  }

  void copy_strided(void* shared, const void* global, int64_t pitch, int count) const {
    for (int i = 0; i < count; ++i)
      copy<16>(static_cast<Vec128*>(shared) + i * warp_size, static_cast<const char*>(global) + i * pitch);
  }

  void copy_bulk(void* shared, const void* global, int bytes) const {
    if (threadIdx.x % warp_size == 0 && bytes != 0) emulator::copy_async(shared, global, bytes, 16);
  }

  void wait() const { emulator::wait_for_copies(); }
};
// NOLINTEND(readability-convert-member-functions-to-static)

inline void prefetch(const void* /*global*/, uint32_t /*bytes*/) {}
inline void pin_to_register(auto& /*value*/) {}

// Programmatic dependent launch is a no-op, because emulated kernels never overlap.
inline void trigger_dependent_launch() {}
inline void grid_dependency_sync() {}

template <class Float>
Float minimum(Float a, Float b) {
  if (std::isunordered(a, b)) return a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class Float>
Float maximum(Float a, Float b) {
  return -minimum(-a, -b);
}

inline float canonicalize_float(float value, float sign = 1) {
  return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : value * sign + 0.0F;
}

inline double canonicalize_float(double value, double sign = 1) {
  return std::isnan(value) ? std::bit_cast<double>(INT64_MAX) : value * sign + 0.0;
}

inline float to_float(Half half) {
  const uint32_t sign = (half.bits & 0x8000U) << 16;
  const uint32_t magnitude = (half.bits & 0x7fffU) << 13;
  if ((half.bits & 0x7c00U) == 0x7c00U) return std::bit_cast<float>(sign | magnitude | 0x7f800000U);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;  // 112 is the difference of the exponent biases.
}

}  // namespace segkit::inline emulated::gpu
