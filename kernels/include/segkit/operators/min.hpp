// `min`. NaN propagates, and -0 is less than +0.
#pragma once

#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Item>
struct Min : BuiltInReducer<Op::min, Item, MinMaxOp<ComputeType<Item>, Extremum::min>,
                            MinMaxOp<ComputeType<Item>, Extremum::min>> {};

SEGKIT_DEFINE_OPERATOR(min, 1, Min, .result_rule = ResultRule::value, .atomic_form = AtomicForm::min,
                       .supports_scan = true);

}  // namespace segkit::inline SEGKIT_BUILD
