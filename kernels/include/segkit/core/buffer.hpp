// Host-side validation of a call's pointers: not null, aligned, and not overlapping an output.
#pragma once

#include <span>

#include "segkit/gpu/gpu.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// One array argument of a call.
struct Buffer {
  const char* name;
  uintptr_t address;
  size_t bytes;
  size_t alignment;
  bool is_output;
  const char* in_place_input = nullptr;  ///< The name of an input that this output may alias exactly.

  /// An input if `T` is const, else an output.
  template <class T>
  static Buffer from_array(const char* name, T* array, int64_t count) {
    return {name, reinterpret_cast<uintptr_t>(array), count * sizeof(T), alignof(T), !std::is_const_v<T>};
  }

  /// An optional output.
  template <class T>
  static Buffer from_array(const char* name, const std::optional<T*>& array, int64_t count) {
    return from_array(name, array.value_or(nullptr), array ? count : 0);
  }

  /// A pointer or a functor. A functor has no memory to check.
  template <class Input>
  static Buffer from_input(const char* name, const Input& input, int64_t count) {
    if constexpr (std::is_pointer_v<Input>) {
      return from_array(name, static_cast<const std::remove_pointer_t<Input>*>(input), count);
    } else {
      return {name, 0, 0, 1, false};
    }
  }

  static Buffer from_fault(Fault* fault) { return from_array("fault", fault, fault ? 1 : 0); }

  Buffer allow_in_place(const char* input_name) const {
    return {name, address, bytes, alignment, is_output, input_name};
  }

  Status check_pointer() const {
    if (bytes > 0 && address == 0)
      return make_invalid_argument(std::string(name) + " is null, expected " + std::to_string(bytes) +
                                   " bytes");
    if (address % alignment == 0) return {};
    return make_invalid_argument(std::string(name) + " is not aligned to " + std::to_string(alignment) +
                                 " bytes: its address is " + std::to_string(address % alignment) +
                                 " past a multiple");
  }

  Status check_overlap(const Buffer& other) const {
    const bool overlaps = bytes > 0 && other.bytes > 0 && address < other.address + other.bytes &&
                          other.address < address + bytes;
    const bool is_in_place = in_place_input != nullptr && std::string_view(in_place_input) == other.name &&
                             address == other.address && bytes == other.bytes;
    if (!overlaps || is_in_place || !(is_output || other.is_output)) return {};
    return make_invalid_argument(std::string(name) + " overlaps " + other.name +
                                 ", expected separate memory");
  }
};

/// `buffers` lists the inputs before the outputs.
inline Status check_buffers(std::span<const Buffer> buffers, Workspace workspace, size_t required_bytes) {
  if (workspace.bytes < required_bytes) {
    return make_invalid_argument("the workspace has " + std::to_string(workspace.bytes) +
                                 " bytes, expected at least " + std::to_string(required_bytes));
  }
  const Buffer scratch =
      Buffer::from_array("the workspace", static_cast<char*>(workspace.data), required_bytes);
  SEGKIT_TRY(scratch.check_pointer());
  for (size_t i = 0; i < buffers.size(); ++i) {
    SEGKIT_TRY(buffers[i].check_pointer());
    SEGKIT_TRY(scratch.check_overlap(buffers[i]));
    for (const Buffer& earlier : buffers.first(i)) SEGKIT_TRY(buffers[i].check_overlap(earlier));
  }
  return {};
}

}  // namespace segkit::inline SEGKIT_BUILD
