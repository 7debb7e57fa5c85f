// `max`. NaN propagates, and +0 is greater than -0.
#pragma once

#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Item>
struct Max : BuiltInReducer<Op::max, Item, MinMaxOp<ComputeType<Item>, Extremum::max>,
                            MinMaxOp<ComputeType<Item>, Extremum::max>> {};

SEGKIT_DEFINE_OPERATOR(max, 2, Max, .result_rule = ResultRule::value, .atomic_form = AtomicForm::max,
                       .supports_scan = true);

}  // namespace segkit::inline SEGKIT_BUILD
