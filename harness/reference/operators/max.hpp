// The reference of `max`.
#pragma once

#include "reference/extremum.hpp"

namespace segkit::harness {

template <class T>
struct OperatorReference<Op::max, T> : Extremum<T, Direction::max, Selected::value> {};

}  // namespace segkit::harness
