// An asynchronous copy of a contiguous range from global to shared memory, issued by one warp. It accesses no
// byte outside the range.
#pragma once

#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Whether to load the input with the evict-first policy, so that the outputs stay in L2 and few stores wait
/// for DRAM. If the outputs are much larger than L2, that policy only disturbs their write-back order.
inline bool should_evict_first(size_t output_bytes) {
  return output_bytes < 2 * gpu::get_device_properties().l2_bytes;
}

/// `destination` and `source` must be equally misaligned modulo 16 bytes. The copy is a few percent faster if
/// they are also equally misaligned modulo 128.
template <class T>
__device__ void copy_async(T* destination, const T* source, int count, const gpu::AsyncCopy& async_copy) {
  static_assert(is_vectorizable<T>);
  constexpr unsigned items_per_vector = vector_bytes / sizeof(T);
  const int aligned_begin = count_unaligned_prefix(source, count);
  const int aligned_end = count - (count - aligned_begin) % items_per_vector;
  async_copy.copy_bulk(destination + aligned_begin, source + aligned_begin,
                       (aligned_end - aligned_begin) * sizeof(T));

  // One lane copies each element of the unaligned prefix and suffix.
  const int i = gpu::lane() < aligned_begin ? gpu::lane() : aligned_end + gpu::lane() - aligned_begin;
  if (i >= count) return;
  if constexpr (sizeof(T) >= 4) {
    async_copy.copy<sizeof(T)>(destination + i, source + i);
  } else {
    destination[i] = source[i];
  }
}

}  // namespace segkit::inline SEGKIT_BUILD
