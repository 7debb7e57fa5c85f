// Per-tile status words that one thread publishes once and other blocks poll, like CUB's `ScanTileState`.
//
// Each descriptor word is one 16-byte atomic access: 12 payload bytes and a valid flag. If all of a
// descriptor's flags are set, its payload is valid, so a reader needs no fence and no second load.
#pragma once

#include "segkit/core/arena.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Zeroed memory means that no descriptor is valid.
template <class Value>
class TileDescriptors {
  static constexpr int payload_size = 3;  // In 32-bit units. The flag follows.

 public:
  static constexpr int words_per_descriptor = ceil_div<int>(sizeof(Value), payload_size * 4);

  /// Word i of all tiles is contiguous, so a warp's poll of 32 consecutive tiles is coalesced.
  TileDescriptors(Arena& arena, int64_t tile_count)
      : tile_count_(tile_count), words_(arena.allocate<Vec128>(tile_count * words_per_descriptor)) {}

  /// Labels each descriptor's last word for the emulator's `--trace` output, as in "the prefix (`content`) of
  /// group (`owner`) 3". `words_` is null while the arena only measures sizes.
  void set_trace_label(const char* content, const char* owner) const {
    if (words_ != nullptr)
      gpu::label_array(words_ + (words_per_descriptor - 1) * tile_count_, tile_count_, content, owner);
  }

  __device__ void publish(int64_t tile_index, const Value& value) const {
    uint32_t payloads[words_per_descriptor][payload_size];
    memset(payloads, 0, sizeof(payloads));
    memcpy(payloads, &value, sizeof(Value));
#pragma unroll
    for (int i = 0; i < words_per_descriptor; ++i) {
      gpu::store_relaxed(&words_[i * tile_count_ + tile_index],
                         {{payloads[i][0], payloads[i][1], payloads[i][2], 1}});
    }
  }

  /// Tests only the first word, so it is a hint for descriptors of several words.
  __device__ bool is_valid(int64_t tile_index) const {
    return gpu::load_relaxed(&words_[tile_index]).words[payload_size] != 0;
  }

  /// Returns false, and leaves `value` unchanged, if the descriptor is not yet valid.
  __device__ bool try_load(int64_t tile_index, Value& value) const {
    uint32_t payloads[words_per_descriptor][payload_size];
    uint32_t all_valid = 1;
#pragma unroll
    for (int i = 0; i < words_per_descriptor; ++i) {
      const Vec128 word = gpu::load_relaxed(&words_[i * tile_count_ + tile_index]);
      memcpy(payloads[i], word.words, sizeof(payloads[i]));
      all_valid &= word.words[payload_size];
    }
    if (all_valid != 0) memcpy(static_cast<void*>(&value), payloads, sizeof(Value));
    return all_valid != 0;
  }

 private:
  int64_t tile_count_;
  Vec128* words_;
};

}  // namespace segkit::inline SEGKIT_BUILD
