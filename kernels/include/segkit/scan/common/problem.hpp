// The typed arguments of `scan`, the segmented prefix scan. docs/operations.md has the contract.
//
//   segkit::Scan problem{segkit::Sum<float>{}, values, items, offsets, segments, results};
#pragma once

#include <array>

#include "segkit/core/input.hpp"
#include "segkit/core/offset_problem.hpp"
#include "segkit/launch.hpp"
#include "segkit/operators/all.hpp"
#include "segkit/scan/detail/policy.hpp"

namespace segkit::inline SEGKIT_BUILD {

namespace ops::scan {
struct Auto;
}

/// `ValuesType` is a pointer or a functor (core/input.hpp). Items outside all segments are copied.
template <class ReducerType, class ValuesType>
struct Scan : OffsetProblem {
  using Reducer = ReducerType;
  using Values = ValuesType;
  using Item = typename Reducer::Item;
  using Result = typename Reducer::Result;
  using Auto = ops::scan::Auto;
  using Policy = ops::scan::Policy<Scan>;
  static_assert(yields_type<Values, Item>, "the element type of the values must be Reducer::Item");
  static_assert(sizeof(Item) <= 256, "an item must have at most 256 bytes, so a tile fits in shared memory");

  Reducer reducer;
  Values values;
  Result* results;         ///< May alias `values`, if both have the same type.
  bool exclusive = false;  ///< Each result excludes its own item, so a segment starts with the identity.

  Scan(ReducerType reducer, ValuesType values, int64_t items, Offsets offsets, int64_t segments,
       Result* results)
      : OffsetProblem{items, offsets, segments}, reducer(reducer), values(values), results(results) {}

  /// Copies the options of a call with run-time types. `shape()` reports them.
  void set_options(const Shape& shape) { exclusive = shape.exclusive; }

  // The `TypedProblem` interface (segkit/launch.hpp).

  Shape shape() const {
    Shape shape = complete_shape(make_shape<Reducer>());
    shape.exclusive = exclusive;
    return shape;
  }

  std::array<Buffer, 4> get_buffers() const {
    return {Buffer::from_input("values", values, items), offsets.get_buffer(segments),
            Buffer::from_array("results", results, items).allow_in_place("values"),
            Buffer::from_fault(fault)};
  }

  bool is_trivial() const { return items == 0; }
};

}  // namespace segkit::inline SEGKIT_BUILD
