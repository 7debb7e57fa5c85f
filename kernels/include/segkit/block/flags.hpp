// Tail flags: for each row of a tile, whether it is the last of its segment. They are the head flags of the
// literature, shifted by one row. A thread holds its flags as a mask, with bit i for its row i.
#pragma once

#include "segkit/block/tile_shape.hpp"
#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Tail flags from offsets. The thread that reads a segment's end offset sets the flag in shared memory.
/// Flags are bytes there, because bits would need atomics, which contend on short segments.
///
/// The block needs a `__syncthreads()` between the constructor, `set_flag` and `load_thread_flags`.
template <class Tile>
class TailFlags {
  static constexpr int words_per_thread = ceil_div(Tile::items_per_thread, 4);

 public:
  __device__ explicit TailFlags(const Tile& tile) : tile_(tile) {
    SEGKIT_SHARED(uint32_t, flags, Tile::block_threads* words_per_thread);
    flags_ = flags;
    const uint32_t zeros[words_per_thread] = {};
    VectorAccess<words_per_thread, uint32_t>::store(flags_ + gpu::thread() * words_per_thread, zeros);
  }

  __device__ void set_flag(unsigned row) {
    constexpr int padding_per_thread = words_per_thread * 4 - Tile::items_per_thread;
    reinterpret_cast<uint8_t*>(flags_)[row + row / Tile::items_per_thread * padding_per_thread] = 1;
  }

  __device__ uint32_t load_thread_flags() const {
    if (!tile_.is_active()) return 0;
    const auto words =
        VectorAccess<words_per_thread, uint32_t>::load(flags_ + tile_.group_index() * words_per_thread);
    uint32_t mask = 0;
#pragma unroll
    for (int word = words_per_thread - 1; word >= 0; --word) {
      // The multiplication gathers bits 0, 8, 16 and 24 of the word into bits 28 to 31.
      mask = mask << 4 | (words[word] * 0x10204080U) >> 28;
    }
    return mask;
  }

 private:
  Tile tile_;
  uint32_t* flags_;
};

/// Tail flags from adjacent items, like CUB's `BlockDiscontinuity::FlagTails`. The tile has `loaded_count`
/// items, including the first item of the next tile if there is one. `equals_next(i)` compares this thread's
/// items i and i + 1; unless `IsSafeOnPadding`, it is never called on padding. The last item of the input is
/// always a tail.
template <bool IsSafeOnPadding, class Tile, class EqualsNext>
__device__ uint32_t flag_tails(int loaded_count, EqualsNext equals_next) {
  const int comparable_count =
      loaded_count - 1 - Tile().first_row();  // This thread's items with a successor.
  uint32_t tail_flags = 0;
#pragma unroll
  for (int i = 0; i < Tile::items_per_thread; ++i) {
    if ((IsSafeOnPadding || i < comparable_count) && !equals_next(i)) tail_flags |= 1U << i;
  }
  if (comparable_count >= Tile::items_per_thread) return tail_flags;
  return comparable_count < 0 ? 0 : (tail_flags & ((1U << comparable_count) - 1)) | 1U << comparable_count;
}

}  // namespace segkit::inline SEGKIT_BUILD
