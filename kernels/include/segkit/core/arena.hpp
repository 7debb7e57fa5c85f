// A bump allocator over the caller's workspace. A variant allocates its arrays in the constructor of one
// `Scratch` type, so the same code computes the workspace size and the pointers.
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

class Arena {
 public:
  explicit Arena(void* workspace) : next_(reinterpret_cast<uintptr_t>(workspace)) {}

  template <class T>
  T* allocate(int64_t count) {
    const uintptr_t array = round_up(next_, alignment);
    next_ = array + count * sizeof(T);
    return reinterpret_cast<T*>(array);  // NOLINT(performance-no-int-to-ptr): the workspace may be null.
  }

  /// Allocates the workspace of a nested operation.
  Workspace allocate_workspace(size_t bytes) { return {allocate<char>(bytes), bytes}; }

  /// Returns the workspace size that `Scratch(arena, arguments...)` needs, at any workspace alignment.
  template <class Scratch, class... Arguments>
  static size_t get_required_bytes(const Arguments&... arguments) {
    Arena arena(nullptr);
    [[maybe_unused]] const Scratch scratch(arena, arguments...);
    return arena.next_ == 0 ? 0 : arena.next_ + alignment - 1;
  }

 private:
  static constexpr uintptr_t alignment = 128;
  uintptr_t next_;
};

}  // namespace segkit::inline SEGKIT_BUILD
