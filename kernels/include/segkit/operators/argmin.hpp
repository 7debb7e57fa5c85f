// `argmin`: the index of the first minimum, or of the first NaN.
#pragma once

#include "segkit/operators/arg_reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Item>
using ArgMin = ArgReducer<Op::argmin, Extremum::min, Item>;

SEGKIT_DEFINE_OPERATOR(argmin, 4, ArgMin, .result_rule = ResultRule::index, .atomic_form = AtomicForm::min,
                       .supports_scan = false);

}  // namespace segkit::inline SEGKIT_BUILD
