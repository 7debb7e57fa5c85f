// Sorting networks in registers: odd-even merge sort within a thread, and bitonic merges across threads. The
// sequence of comparisons is fixed, so the items stay in registers and no lane diverges.
//
// The networks are not stable, so items whose order matters must be distinct.
//
// See Batcher, "Sorting Networks and their Applications", 1968.
#pragma once

#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD::network {

template <class T>
__device__ void compare_exchange(T& low, T& high) {
  const T minimum = min(low, high);
  high = max(low, high);
  low = minimum;
}

/// Batcher's odd-even merge of two sorted halves, on every `Stride`th of `Count` items.
template <int Count, int Stride, class T>
__device__ void merge_odd_even(T* items) {
  if constexpr (2 * Stride == Count) {
    compare_exchange(items[0], items[Stride]);
  } else {
    merge_odd_even<Count, 2 * Stride>(items);
    merge_odd_even<Count, 2 * Stride>(items + Stride);
#pragma unroll
    for (int i = Stride; i < Count - 2 * Stride; i += 2 * Stride)
      compare_exchange(items[i], items[i + Stride]);
  }
}

/// Sorts one thread's items. `Count` is a power of two.
template <int Count, class T>
__device__ void sort_odd_even(T* items) {
  if constexpr (Count > 1) {
    sort_odd_even<Count / 2>(items);
    sort_odd_even<Count / 2>(items + Count / 2);
    merge_odd_even<Count, 1>(items);
  }
}

/// Sorts one thread's items, which form a bitonic sequence.
template <int Count, class T>
__device__ void merge_bitonic(T* items) {
  if constexpr (Count > 1) {
#pragma unroll
    for (int i = 0; i < Count / 2; ++i) compare_exchange(items[i], items[i + Count / 2]);
    merge_bitonic<Count / 2>(items);
    merge_bitonic<Count / 2>(items + Count / 2);
  }
}

/// One thread's half of a compare-exchange with a partner thread, whose item i is `get_partner_item(i)`. If
/// `Reversed`, item i is compared with the partner's item `Count - 1 - i`.
template <bool Reversed, int Count, class T, class GetPartnerItem>
__device__ void select_min_or_max(bool selects_min, RegisterArray<T, Count>& items,
                                  GetPartnerItem get_partner_item) {
#pragma unroll
  for (int i = 0; i < Count / 2; ++i) {
    const int j = Count - 1 - i;
    const T other_i = get_partner_item(Reversed ? j : i);
    const T other_j = get_partner_item(Reversed ? i : j);
    if ((other_i < items[i]) == selects_min) items[i] = other_i;
    if ((other_j < items[j]) == selects_min) items[j] = other_j;
  }
}

/// The `Exchange` of `bitonic_sort` within a warp: a compare-exchange with lane `lane ^ xor_mask`.
struct WarpExchange {
  __device__ static bool has_items() { return true; }

  template <bool Reversed, int Count, class T>
  __device__ void compare_exchange(RegisterArray<T, Count>& items, int xor_mask) const {
    const int partner = gpu::lane() ^ xor_mask;
    select_min_or_max<Reversed>(gpu::lane() < partner, items,
                                [&](int i) { return gpu::shuffle(items[i], partner); });
  }
};

/// Sorts the items of each aligned group of `group_size` threads, a power of two, into a blocked arrangement.
/// Each merge first compares two sorted runs with one reversed, which leaves two bitonic halves.
template <int Count, class T, class Exchange>
__device__ void bitonic_sort(RegisterArray<T, Count>& items, int group_size, Exchange exchange) {
  if (exchange.has_items()) sort_odd_even<Count>(items.elements);
#pragma unroll 1
  for (int run_threads = 1; run_threads < group_size; run_threads *= 2) {
    exchange.template compare_exchange<true>(items, 2 * run_threads - 1);
#pragma unroll 1
    for (int distance = run_threads / 2; distance > 0; distance /= 2)
      exchange.template compare_exchange<false>(items, distance);
    if (exchange.has_items()) merge_bitonic<Count>(items.elements);
  }
}

}  // namespace segkit::inline SEGKIT_BUILD::network
