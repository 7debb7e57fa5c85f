// Callbacks for the events of emulated kernels, used by `segkit eval --trace`. See docs/emulator.md.
#pragma once

#include <string_view>

#include "segkit/types.hpp"

namespace segkit {

/// Callbacks run synchronously with the event, and do not affect the schedule.
class Observer {
 public:
  struct Thread {
    int block;  ///< `blockIdx.x`
    int index;  ///< `threadIdx.x`

    auto operator<=>(const Thread&) const = default;
  };

  /// Element i of a labeled array is the `content` of `owner` i, such as the "prefix" of "tile" i.
  struct Label {
    std::string_view content;
    std::string_view owner;
  };

  virtual ~Observer() = default;

  virtual void on_label(const void* array, int64_t count, size_t element_bytes, Label label) = 0;
  virtual void on_launch(std::string_view kernel, int64_t blocks, int threads) = 0;

  /// Called only for reads marked with `SEGKIT_OBSERVE_READ`, from global or shared memory.
  virtual void on_read(Thread thread, const void* address, size_t bytes) = 0;
  /// `thread` issues an asynchronous copy from `global` to `shared`.
  virtual void on_copy(Thread thread, const void* shared, const void* global, size_t bytes) = 0;
  virtual void on_atomic(Thread thread, const void* address) = 0;
  /// `thread` publishes a value to other blocks with `gpu::store_release` or `gpu::store_relaxed`.
  virtual void on_post(Thread thread, const void* address) = 0;
  /// `thread` polls with `gpu::load_acquire` or `gpu::load_relaxed`.
  virtual void on_poll(Thread thread, const void* address) = 0;
  /// `thread` exits or yields. No other thread has run since the previous `on_pause` or `on_launch`.
  virtual void on_pause(Thread thread) = 0;
};

}  // namespace segkit
