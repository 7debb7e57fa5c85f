// Dynamic tile scheduling: blocks take tile indices from an atomic counter instead of `blockIdx`.
//
// Every earlier tile then belongs to a block that is already running. That guarantees forward progress for a
// block that waits for earlier tiles, in any block scheduling order and at any occupancy.
#pragma once

#include "segkit/core/arena.hpp"
#include "segkit/device/clear.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Block-wide: increments `counter` once and returns its old value to every thread. It contains one
/// `__syncthreads()`, and the block needs another before the next call.
__device__ inline uint32_t block_acquire_tile(uint32_t* counter) {
  SEGKIT_SHARED(uint32_t, tile_index, 1);
  if (gpu::thread() == 0) *tile_index = gpu::atomic_add(counter, 1U);
  __syncthreads();  // `tile_index` is written before it is read.
  return *tile_index;
}

/// The counter, followed in memory by the look-back's `TileState`, so that one kernel clears both.
template <class TileState>
class TileScheduler {
 public:
  TileScheduler(Arena& arena, int64_t tile_count)
      : counter_(arena.allocate<uint64_t>(1)),
        tile_state_(arena, tile_count),
        // A zero-size allocation returns the end of the range to clear.
        word_count_(arena.allocate<uint64_t>(0) - counter_) {}

  Status launch_reset(Stream stream, bool programmatic_launch = false) const {
    return launch_clear(counter_, word_count_, stream, programmatic_launch);
  }

  /// Called by one thread.
  __device__ int64_t acquire_tile() const { return gpu::atomic_add(get_counter(), 1U); }

  /// Block-wide: waits for the reset kernel, then acquires a tile. It contains one `__syncthreads()`.
  __device__ int64_t acquire_first_tile() const {
    gpu::grid_dependency_sync();
    return block_acquire_tile(get_counter());
  }

  __host__ __device__ const TileState& tile_state() const { return tile_state_; }

 private:
  __device__ uint32_t* get_counter() const { return reinterpret_cast<uint32_t*>(counter_); }

  uint64_t* counter_;
  TileState tile_state_;
  int64_t word_count_;
};

}  // namespace segkit::inline SEGKIT_BUILD
