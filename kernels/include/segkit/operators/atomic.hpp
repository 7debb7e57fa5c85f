// `atomic_combine(monoid, address, value)` sets `*address = monoid(*address, value)` atomically, in global or
// shared memory.
#pragma once

#include <concepts>

#include "segkit/operators/monoids.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class T>
__device__ void atomic_combine(const Plus<T>&, T* address, T value) {
  gpu::atomic_add(address, value);
}

/// Adds the low and the high word separately, so `*address` is valid only once all additions are complete.
__device__ inline void atomic_combine(const Plus<__int128>&, __int128* address, __int128 value) {
  auto* const words = reinterpret_cast<int64_t*>(address);
  const auto low = static_cast<uint64_t>(value);
  const uint64_t old_low = gpu::atomic_add(&words[0], static_cast<int64_t>(low));
  const int64_t high = static_cast<int64_t>(value >> 64) + (old_low + low < low ? 1 : 0);
  if (high != 0) gpu::atomic_add(&words[1], high);
}

template <std::unsigned_integral T>
__device__ void atomic_combine(const MinMaxOp<T, Extremum::max>&, T* address, T value) {
  gpu::atomic_max(address, value);
}

/// A compare-and-swap loop, for monoids without a hardware atomic. It compares bits, so it terminates on NaN.
template <class Monoid, class T>
__device__ void atomic_combine(const Monoid& combine, T* address, T value) {
  using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static_assert(sizeof(T) == sizeof(Word), "atomics require a type of 4 or 8 bytes");
  Word expected = __builtin_bit_cast(Word, combine.identity());
  for (;;) {
    const auto desired = __builtin_bit_cast(Word, combine(__builtin_bit_cast(T, expected), value));
    if (desired == expected) return;
    const Word actual = gpu::atomic_compare_swap(reinterpret_cast<Word*>(address), expected, desired);
    if (actual == expected) return;
    expected = actual;
  }
}

}  // namespace segkit::inline SEGKIT_BUILD
