// `sum`. Integers accumulate in 64 bits. For floats, `Partial` is `ComputeType<Item>` and `Total` is double.
#pragma once

#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <class Item>
struct Sum : BuiltInReducer<Op::sum, Item, Plus<IfInteger<Item, int64_t, ComputeType<Item>>>,
                            Plus<IfInteger<Item, int64_t, double>>> {};

SEGKIT_DEFINE_OPERATOR(sum, 0, Sum, .result_rule = ResultRule::widened, .atomic_form = AtomicForm::add,
                       .supports_scan = true);

}  // namespace segkit::inline SEGKIT_BUILD
