// `argmax`: the index of the first maximum, or of the first NaN.
#pragma once

#include "segkit/operators/arg_reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Item>
using ArgMax = ArgReducer<Op::argmax, Extremum::max, Item>;

SEGKIT_DEFINE_OPERATOR(argmax, 5, ArgMax, .result_rule = ResultRule::index, .atomic_form = AtomicForm::max,
                       .supports_scan = false);

}  // namespace segkit::inline SEGKIT_BUILD
