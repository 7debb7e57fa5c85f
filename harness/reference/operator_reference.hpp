// The interface of an operator's CPU reference: sequential C++ in wider arithmetic, which shares no code with
// the kernels. To add an operator, specialize `OperatorReference` in operators/NAME.hpp; CMake finds the
// file.
#pragma once

#include "core/dtype.hpp"

namespace segkit::harness {

template <class T>
struct Estimate {
  T value;
  T tolerance;  ///< The maximum absolute error that the contract allows.
};

/// The reduction of elements of type `T` with `Operator`. It starts empty, and has these members:
///
///   Element, Result      `T`, and the type that `get_result_dtype` names
///   add(element, row)    reduces the next item, whose row index is `row`
///   append(later)        reduces the items of another reduction, which follow this one's
///   rounds               whether a result may have rounding error
///   get_result()         the exact result, unless `rounds`
///   get_result(length, has_integer_values)    an `Estimate<Result>`, if `rounds`
template <Op Operator, class T>
struct OperatorReference {
  static_assert(false, "this operator has no CPU reference; add harness/reference/operators/NAME.hpp");
};

}  // namespace segkit::harness
