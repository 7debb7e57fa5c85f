// Zeroes an array with a kernel. Unlike a memset, a kernel can overlap its neighbors in the stream (PDL).
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class = void>  // A template, so that the header can define it.
__global__ void clear_kernel(uint64_t* words, int64_t word_count) {
  gpu::trigger_dependent_launch();
  if (gpu::grid_thread() < word_count) words[gpu::grid_thread()] = 0;
  gpu::grid_dependency_sync();  // So that a sync on this kernel also covers its predecessor.
}

template <class = void>
Status launch_clear_words(uint64_t* words, int64_t word_count, Stream stream, bool programmatic_launch) {
  constexpr int block_threads = 512;
  return gpu::launch<clear_kernel<>>(
      {ceil_div(word_count, block_threads), block_threads, programmatic_launch}, stream, words, word_count);
}

/// With `programmatic_launch`, the previous kernel must not access `array`.
template <class T>
Status launch_clear(T* array, int64_t count, Stream stream, bool programmatic_launch = false) {
  static_assert(alignof(T) % sizeof(uint64_t) == 0);
  return launch_clear_words(reinterpret_cast<uint64_t*>(array), count * sizeof(T) / sizeof(uint64_t), stream,
                            programmatic_launch);
}

}  // namespace segkit::inline SEGKIT_BUILD
