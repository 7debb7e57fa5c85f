// The reference of `min`.
#pragma once

#include "reference/extremum.hpp"

namespace segkit::harness {

template <class T>
struct OperatorReference<Op::min, T> : Extremum<T, Direction::min, Selected::value> {};

}  // namespace segkit::harness
