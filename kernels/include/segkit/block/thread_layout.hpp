// Maps a block's threads onto a row-major array. Each thread processes one column. The threads that process
// the same rows form a group, and consecutive groups process consecutive rows.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Each thread is a group. Every member is a compile-time constant or a built-in index.
template <int BlockThreads>
struct SingleColumnLayout {
  static constexpr int block_threads = BlockThreads;
  static constexpr int max_group_size = 1;

  __host__ __device__ explicit SingleColumnLayout(int64_t /*column_count*/ = 1) {}

  __host__ __device__ int64_t column_count() const { return 1; }
  __host__ __device__ int column_tile_count() const { return 1; }
  __host__ __device__ int group_size() const { return 1; }
  __host__ __device__ int groups_per_warp() const { return warp_size; }
  __host__ __device__ int group_count() const { return BlockThreads; }

  __device__ int64_t tile_index() const { return blockIdx.x; }
  __device__ int64_t first_column() const { return 0; }
  __device__ int column_in_group() const { return 0; }
  __device__ int64_t column() const { return 0; }
  __device__ int group_in_warp() const { return gpu::lane(); }
  __device__ int group_index() const { return gpu::thread(); }
  __device__ bool is_active() const { return true; }
  __device__ uint32_t column_lane_mask() const { return ~0U; }
};

/// A warp holds as many complete groups as fit: 3 columns make 10 groups and leave 2 lanes inactive. An array
/// with more than `MaxGroupSize` columns is split into column tiles of that width, and consecutive blocks
/// process the column tiles of the same rows.
template <int BlockThreads, int MaxGroupSize = warp_size>
class MultiColumnLayout {
 public:
  static constexpr int block_threads = BlockThreads;
  static constexpr int max_group_size = MaxGroupSize;

  explicit MultiColumnLayout(int64_t column_count)
      : column_count_(column_count),
        column_tile_count_(ceil_div(column_count, MaxGroupSize)),
        group_size_(min(column_count, MaxGroupSize)),
        groups_per_warp_(warp_size / group_size_),
        group_size_reciprocal_(ceil_div(1 << 16, group_size_)) {
    for (int group = 0; group < groups_per_warp_; ++group) group_leader_mask_ |= 1U << group * group_size_;
  }

  __host__ __device__ int64_t column_count() const { return column_count_; }
  __host__ __device__ int column_tile_count() const { return column_tile_count_; }
  __host__ __device__ int group_size() const { return group_size_; }
  __host__ __device__ int groups_per_warp() const { return groups_per_warp_; }
  __host__ __device__ int group_count() const { return BlockThreads / warp_size * groups_per_warp_; }

  /// The index of the block's rows, which all of their column tiles have in common.
  __device__ int64_t tile_index() const { return blockIdx.x / column_tile_count_; }
  __device__ int64_t first_column() const { return int64_t{blockIdx.x % column_tile_count_} * MaxGroupSize; }
  __device__ int column_in_group() const { return gpu::lane() - group_in_warp() * group_size_; }
  __device__ int64_t column() const { return first_column() + column_in_group(); }
  __device__ int group_in_warp() const { return gpu::lane() * group_size_reciprocal_ >> 16; }
  __device__ int group_index() const { return gpu::warp() * groups_per_warp_ + group_in_warp(); }
  /// Inactive threads take part in shuffles and barriers, but access no memory.
  __device__ bool is_active() const { return group_in_warp() < groups_per_warp_ && column() < column_count_; }
  /// The lanes of this warp that process this thread's column.
  __device__ uint32_t column_lane_mask() const { return group_leader_mask_ << column_in_group(); }

 private:
  int64_t column_count_;
  int column_tile_count_;
  int group_size_;
  int groups_per_warp_;
  int group_size_reciprocal_;  ///< In 16-bit fixed point, to avoid an integer division.
  uint32_t group_leader_mask_ = 0;
};

}  // namespace segkit::inline SEGKIT_BUILD
