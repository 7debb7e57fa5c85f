// Converts a `Problem`, whose types are run-time values, to a typed `Scan`.
#pragma once

#include "segkit/operators/type_dispatch.hpp"
#include "segkit/scan/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scan {

struct TypeDispatch {
  template <class V, class Visitor>
  static void visit(const Problem& problem, Visitor visitor) {
    const Shape& shape = problem.shape;
    visit_reducer<V>(shape, [&]<class Reducer>(Reducer reducer) {
      Scan typed(reducer, static_cast<const typename Reducer::Item*>(problem.values), shape.items,
                 get_offsets(problem), shape.segments,
                 static_cast<typename Reducer::Result*>(problem.out_values));
      typed.set_options(shape);
      typed.fault = problem.fault;
      visitor(typed);
    });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scan
