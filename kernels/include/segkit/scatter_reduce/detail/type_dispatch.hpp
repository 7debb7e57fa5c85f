// Converts a `Problem`, whose types are run-time values, to a typed `ScatterReduce`.
#pragma once

#include "segkit/reduce/detail/type_dispatch.hpp"
#include "segkit/scatter_reduce/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

struct TypeDispatch {
  template <class V, class Visitor>
  static void visit(const Problem& problem, Visitor visitor) {
    const Shape& shape = problem.shape;
    visit_reducer<V>(shape, [&]<class Reducer>(Reducer reducer) {
      using Result = typename Reducer::Result;
      ScatterReduce typed(reducer, get_bounded_keys(problem),
                          static_cast<const typename Reducer::Item*>(problem.values), shape.items,
                          shape.num_keys, static_cast<Result*>(problem.out_values));
      typed.set_options(shape);
      typed.fault = problem.fault;
      if (problem.fill) typed.fill = cast_scalar<Result>(*problem.fill);
      visitor(typed);
    });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
