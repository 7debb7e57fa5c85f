// The reference of `argmax`.
#pragma once

#include "reference/extremum.hpp"

namespace segkit::harness {

template <class T>
struct OperatorReference<Op::argmax, T> : Extremum<T, Direction::max, Selected::row> {};

}  // namespace segkit::harness
