// The reference of `argmin`.
#pragma once

#include "reference/extremum.hpp"

namespace segkit::harness {

template <class T>
struct OperatorReference<Op::argmin, T> : Extremum<T, Direction::min, Selected::row> {};

}  // namespace segkit::harness
