// An input is a pointer to elements, or a `__device__` functor from an `int64_t` index to an element, like
// CUB's transform iterators.
#pragma once

#include "segkit/gpu/gpu.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Input>
using ElementOf =
    std::remove_cvref_t<typename std::conditional_t<std::is_pointer_v<Input>, std::remove_pointer<Input>,
                                                    std::invoke_result<const Input&, int64_t>>::type>;

/// A pointer must point to `Item` exactly. A functor's result only has to convert to `Item`.
template <class Input, class Item>
inline constexpr bool yields_type = !std::is_pointer_v<Input> || std::is_convertible_v<Input, const Item*>;

template <class Input>
__device__ auto load_element(const Input& input, int64_t index) {
  if constexpr (std::is_pointer_v<Input>) {
    SEGKIT_OBSERVE_READ(input + index, 1);
    return input[index];
  } else {
    return input(index);
  }
}

}  // namespace segkit::inline SEGKIT_BUILD
