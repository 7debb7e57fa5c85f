// Device-side primitives on a GPU. All work from sm_75 up; those that use a newer instruction have a
// fallback.
#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <type_traits>

#include "segkit/gpu/common.hpp"

/// Declares `name`, a pointer to `count` uninitialized objects of `Type` in the block's shared memory,
/// aligned to 16 bytes, or to a cache line if they take 1 KiB or more.
#define SEGKIT_SHARED(Type, name, count)                               \
  alignas(Type) alignas(sizeof(Type) * (count) < 1024 ? 16 : 128)      \
      __shared__ unsigned char name##_storage[sizeof(Type) * (count)]; \
  auto* const name = reinterpret_cast<Type*>(name##_storage)

/// Reports a read of `count` elements to the emulator's observer. It expands to nothing on a GPU.
#define SEGKIT_OBSERVE_READ(first, count)

namespace segkit::inline native::gpu {

inline constexpr unsigned full_warp_mask = ~0U;

/// A lower bound on the resident threads per SM of the target architecture.
#if __CUDA_ARCH__ >= 800
inline constexpr int max_resident_threads = 1536;
#else
inline constexpr int max_resident_threads = 1024;
#endif

/// Returns the block's dynamic shared memory, uninitialized. Unlike static arrays, it may exceed 48 KiB.
template <class T>
__device__ T* get_dynamic_shared() {
  extern __shared__ Vec128 dynamic_storage[];
  return reinterpret_cast<T*>(dynamic_storage);
}

/// Replaces each 32-bit word of `value` by `exchange(word)`.
template <class T, class Exchange>
__device__ T exchange_words(T value, Exchange exchange) {
  struct Words {
    uint32_t words[(sizeof(T) + 3) / 4];
  } buffer{};
  memcpy(&buffer, &value, sizeof(T));
#pragma unroll
  for (uint32_t& word : buffer.words) word = exchange(word);
  if constexpr (sizeof(T) == sizeof(Words)) {
    return __builtin_bit_cast(T, buffer);  // nvcc's memcpy would take a 128-bit integer through local memory.
  } else {
    memcpy(static_cast<void*>(&value), &buffer, sizeof(T));
    return value;
  }
}

/// Returns the `value` of lane `source`, for any trivially copyable type.
template <class T>
__device__ T shuffle(const T& value, int source) {
  return exchange_words(value, [source](uint32_t word) { return __shfl_sync(full_warp_mask, word, source); });
}

/// Returns the `value` of lane `lane - distance`, or the caller's value if that is negative.
template <class T>
__device__ T shuffle_up(const T& value, int distance) {
  return exchange_words(value,
                        [distance](uint32_t word) { return __shfl_up_sync(full_warp_mask, word, distance); });
}

/// Bit i is lane i's vote.
__device__ inline uint32_t ballot(bool vote) { return __ballot_sync(full_warp_mask, vote); }

/// Returns the mask of lanes whose `value` equals the caller's in the lowest `Bits` bits. Below 32 bits it
/// uses one ballot per bit, in constant time; the latency of `__match_any_sync` grows with the distinct
/// values.
template <int Bits>
__device__ uint32_t match_any(uint32_t value) {
  if constexpr (Bits == 32) return __match_any_sync(full_warp_mask, value);
  // The ALU pipeline is the bottleneck, so masks are inverted on the FMA pipeline: ~x == -1 * x - 1. The -1
  // is computed from the lane masks, so that ptxas cannot fold the multiply-add back into a NOT.
  uint32_t minus_one = 0;
  asm("{ .reg .b32 up; mov.b32 %0, %%lanemask_le; mov.b32 up, %%lanemask_gt; or.b32 %0, %0, up; }"
      : "=r"(minus_one));
  const auto get_mismatch_mask = [=](int bit) {
    uint32_t lanes = 0;
    if (bit < Bits) {
      asm volatile(
          "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; "
          "@set mad.lo.s32 %0, %0, %2, %2; }"
          : "=&r"(lanes)
          : "r"(value & 1U << bit), "r"(minus_one));
    }
    return lanes;
  };
  uint32_t mismatch_mask = get_mismatch_mask(0);
#pragma unroll
  for (int bit = 1; bit < Bits; bit += 2)  // ptxas does not fuse the two ORs into one LOP3.
    asm("lop3.b32 %0, %0, %1, %2, 0xfe;"
        : "+r"(mismatch_mask)
        : "r"(get_mismatch_mask(bit)), "r"(get_mismatch_mask(bit + 1)));
  return ~mismatch_mask;
}

// Atomics work on global and on shared memory. They are relaxed and return the old value.

template <class T>
__device__ T atomic_add(T* address, T value) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
  } else {
    return atomicAdd(address, value);
  }
}

__device__ inline uint64_t atomic_min(uint64_t* address, uint64_t value) {
  return atomicMin(reinterpret_cast<unsigned long long*>(address), value);
}

__device__ inline uint32_t atomic_max(uint32_t* address, uint32_t value) { return atomicMax(address, value); }
__device__ inline uint64_t atomic_max(uint64_t* address, uint64_t value) {
  return atomicMax(reinterpret_cast<unsigned long long*>(address), value);
}

__device__ inline uint32_t atomic_compare_swap(uint32_t* address, uint32_t expected, uint32_t desired) {
  return atomicCAS(address, expected, desired);
}
__device__ inline uint64_t atomic_compare_swap(uint64_t* address, uint64_t expected, uint64_t desired) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(address), expected, desired);
}

/// Relaxed 16-byte atomic store and load at GPU scope. They bypass L1 and order no other memory access.
__device__ inline void store_relaxed(Vec128* address, Vec128 value) {
  asm volatile(
      "{ .reg .b128 all; mov.b128 all, {%1, %2, %3, %4}; st.relaxed.gpu.global.b128 [%0], all; }" ::"l"(
          address),
      "r"(value.words[0]), "r"(value.words[1]), "r"(value.words[2]), "r"(value.words[3]));
}

__device__ inline Vec128 load_relaxed(const Vec128* address) {
  Vec128 value;
  asm volatile("{ .reg .b128 all; ld.relaxed.gpu.global.b128 all, [%4]; mov.b128 {%0, %1, %2, %3}, all; }"
               : "=r"(value.words[0]), "=r"(value.words[1]), "=r"(value.words[2]), "=r"(value.words[3])
               : "l"(address));
  return value;
}

/// A thread that reads `value` with `load_acquire` also sees this thread's earlier writes.
__device__ inline void store_release(uint32_t* flag, uint32_t value) {
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}

__device__ inline uint32_t load_acquire(const uint32_t* flag) {
  uint32_t value = 0;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  return value;
}

/// Prefetches a range into L2, from sm_90 up.
__device__ inline void prefetch([[maybe_unused]] const void* global, [[maybe_unused]] uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
  const uintptr_t begin = (reinterpret_cast<uintptr_t>(global) + 15) & ~uintptr_t{15};
  const uintptr_t end = (reinterpret_cast<uintptr_t>(global) + bytes) & ~uintptr_t{15};
  if (begin < end)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin),
                 "r"(static_cast<uint32_t>(end - begin)));
#endif
}

/// Optimization barrier: keeps `value` in a register, and stops the compiler from keeping its inputs or
/// derived values live. It costs a few instructions and lowers register pressure.
template <class T>
__device__ void pin_to_register(T& value) {
  if constexpr (sizeof(T) == 4) {
    asm volatile("" : "+r"(reinterpret_cast<uint32_t&>(value)));
  } else {
    asm volatile("" : "+l"(reinterpret_cast<uint64_t&>(value)));
  }
}

// Programmatic dependent launch. gpu/launch_config.hpp states the rules.

__device__ inline void trigger_dependent_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void grid_dependency_sync() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// IEEE 754's minimum and maximum: NaN propagates, and -0 is less than +0.

__device__ inline double minimum(double a, double b) { return isnan(a) || isnan(b) ? a + b : fmin(a, b); }
__device__ inline double maximum(double a, double b) { return isnan(a) || isnan(b) ? a + b : fmax(a, b); }

__device__ inline float minimum(float a, float b) {
#if __CUDA_ARCH__ >= 800
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return isnan(a) || isnan(b) ? a + b : fminf(a, b);
#endif
}

__device__ inline float maximum(float a, float b) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return isnan(a) || isnan(b) ? a + b : fmaxf(a, b);
#endif
}

/// Returns `value * sign` for a `sign` of 1 or -1, with -0 mapped to +0 and every NaN to one positive NaN.
__device__ inline float canonicalize_float(float value, float sign = 1) {
  asm("fma.rn.f32 %0, %0, %1, 0f00000000;" : "+f"(value) : "f"(sign));
  return value;
}

__device__ inline double canonicalize_float(double value, double sign = 1) {
  return isnan(value) ? __longlong_as_double(INT64_MAX) : __fma_rn(value, sign, 0);
}

__device__ inline float to_float(Half half) {
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
  return value;
}

}  // namespace segkit::inline native::gpu
