// The variants of the compiled library.
#pragma once

#include <span>

#include "segkit/gpu/namespace.hpp"
#include "segkit/variant.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// Every variant that CMake found, sorted by operation and then in reading order.
std::span<const Variant> get_registered_variants();

/// The compiled form of variant `V`. It is defined in the translation unit that CMake generates for `V`.
template <class V>
const Variant& get_compiled_variant();

}  // namespace segkit::inline SEGKIT_BUILD
