// Converts a `Problem`, whose types are run-time values, to a typed `SegmentedSort`.
#pragma once

#include "segkit/operators/type_dispatch.hpp"
#include "segkit/segmented_sort/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

struct TypeDispatch {
  template <class V, class Visitor>
  static void visit(const Problem& problem, Visitor visitor) {
    const Shape& shape = problem.shape;
    visit_values<V>(problem, [&]<class Value>(const Value* values) {
      SegmentedSort typed(values, shape.items, get_offsets(problem), shape.segments,
                          static_cast<Value*>(problem.out_values));
      typed.set_options(shape);
      typed.indices = get_indices(problem);
      typed.fault = problem.fault;
      visitor(typed);
    });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
