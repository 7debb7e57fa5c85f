// Evaluates a functor input into an array, for kernels that can only read arrays.
#pragma once

#include "segkit/core/arena.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class T, class Input>
__global__ void materialize_kernel(Input input, int64_t count, T* array) {
  if (gpu::grid_thread() < count) array[gpu::grid_thread()] = input(gpu::grid_thread());
}

/// A pointer input takes no workspace and no launch.
template <class T, class Input>
class MaterializedInput {
 public:
  MaterializedInput(Arena& arena, const Input& input, int64_t count)
      : input_(input), count_(count), array_(arena.allocate<T>(std::is_pointer_v<Input> ? 0 : count)) {}

  const T* data() const {
    if constexpr (std::is_pointer_v<Input>) return input_;
    return array_;
  }

  Status launch(Stream stream) const {
    constexpr int block_threads = 256;
    if constexpr (!std::is_pointer_v<Input>) {
      return gpu::launch<materialize_kernel<T, Input>>({ceil_div(count_, block_threads), block_threads},
                                                       stream, input_, count_, array_);
    }
    return {};
  }

 private:
  Input input_;
  int64_t count_;
  T* array_;
};

}  // namespace segkit::inline SEGKIT_BUILD
