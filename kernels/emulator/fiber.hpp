// A user-space thread with its own stack and cooperative context switches. Each CUDA thread runs on one.
#pragma once

#include <cstddef>

namespace segkit::inline emulated::emulator {

class Fiber {
 public:
  /// Returns the fiber that represents the host thread's stack, on which the scheduler runs.
  static Fiber& get_host();

  /// Must be called on the host fiber. `entry` starts at the first switch to the new fiber, and must not
  /// return. Throws `std::bad_alloc` if the stack cannot be mapped.
  explicit Fiber(void (*entry)());
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Suspends this fiber, which must be running, and resumes `next`. Returns when this fiber is resumed.
  void switch_to(Fiber& next);

 private:
  Fiber() = default;
  static void run_trampoline();
  void initialize_context();

  static thread_local Fiber* starting_fiber_;

  void (*entry_)() = nullptr;
  char* mapping_ = nullptr;
  void* jump_buffer_[5] = {};
  const void* stack_ = nullptr;  ///< The lowest address of the stack, for ASan.
  size_t stack_bytes_ = 0;
};

}  // namespace segkit::inline emulated::emulator
