// The emulator functions that the emulated `gpu::` primitives call. kernels/emulator/ implements them.
#pragma once

#include <string_view>

#include "segkit/emulator.hpp"
#include "segkit/gpu/common.hpp"

namespace segkit::inline emulated::emulator {

/// CUDA's `dim3`. Grids and blocks are one-dimensional.
struct Dim1 {
  unsigned x;
};

/// CUDA's built-in variables for the running thread.
struct ThreadContext {
  Dim1 thread_index, block_index, block_dim, grid_dim;
};
extern constinit thread_local ThreadContext thread_context;

struct SourceLocation {
  const char* file;
  int line;

  /// As a default argument, returns the caller's location, like `std::source_location::current`.
  static constexpr SourceLocation current(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// A type-erased kernel call. Each thread runs `invoke(closure)`.
struct Kernel {
  std::string_view signature;  ///< From `gpu::get_kernel_signature`.
  void (*invoke)(const void* closure);
  const void* closure;
};

Emulator& get_instance();

/// Runs every thread of the grid to completion. Returns `device_failure` for a kernel that would hang or
/// fault on a GPU.
Status run_kernel(const Kernel& kernel, const LaunchConfig& config);

/// These two functions only notify `Settings::observer`, if it is set.
void notify_label(const void* array, int64_t count, size_t element_bytes, const char* content,
                  const char* owner);
void notify_read(const void* address, size_t bytes);

// The functions below are called by emulated threads. Barriers, warp exchanges and the `yield_after_*`
// functions are the only points at which another thread can run.

/// Waits for all threads of the block, and returns the OR of their `predicate`.
bool sync_block(bool predicate, SourceLocation location);

struct WarpExchange {
  Vec128 values[warp_size];
  uint32_t ballot;  ///< Bit i is set if `values[i].words[0]` is nonzero.
};

/// Waits for all lanes of the warp, and returns the `value` of each. The result is valid until this lane's
/// next exchange. As on a GPU, `bytes` of payload count as one collective per 32-bit word.
const WarpExchange& exchange_in_warp(Vec128 value, size_t bytes, const char* collective_name);

/// Returns the block's instance of the static shared array whose declaration `key` identifies.
void* get_static_shared(const void* key, size_t bytes, size_t alignment);
void* get_dynamic_shared();

void copy_async(void* shared, const void* global, size_t bytes, size_t alignment);
void wait_for_copies();

// Called after a memory access. The access itself contains no yield, so it is atomic. An atomic without
// `made_progress` counts as a spin in livelock detection.

void yield_after_atomic(const void* address, bool made_progress);
void yield_after_publish(const void* address);
void yield_after_poll(const void* address);

}  // namespace segkit::inline emulated::emulator
