// The typed arguments of `scan_by_key`, the prefix scan within each run of equal adjacent keys.
// docs/operations.md has the contract.
//
//   segkit::ScanByKey problem{segkit::Sum<float>{}, keys, values, items, results};
#pragma once

#include <array>

#include "segkit/core/key_run_problem.hpp"
#include "segkit/launch.hpp"
#include "segkit/operators/all.hpp"
#include "segkit/scan_by_key/detail/policy.hpp"

namespace segkit::inline SEGKIT_BUILD {

namespace ops::scan_by_key {
struct Auto;
}

template <class ReducerType, class Keys, class Values, class Equal = NanEqual>
struct ScanByKey : KeyRunProblem<Keys, Values, Equal> {
  using Reducer = ReducerType;
  using Result = typename Reducer::Result;
  using Auto = ops::scan_by_key::Auto;
  using Policy = ops::scan_by_key::Policy<ScanByKey>;
  static constexpr bool runs_user_code = !Reducer::is_safe_on_padding || !std::is_same_v<Equal, NanEqual>;

  Reducer reducer;
  Result* results;         ///< May alias `values`, if both have the same type.
  bool exclusive = false;  ///< Each result excludes its own item, so a run starts with the identity.

  ScanByKey(ReducerType reducer, Keys keys, Values values, int64_t items, Result* results, Equal equal = {})
      : KeyRunProblem<Keys, Values, Equal>{keys, values, items, equal}, reducer(reducer), results(results) {}

  /// Copies the options of a call with run-time types. `shape()` reports them.
  void set_options(const Shape& shape) { exclusive = shape.exclusive; }

  // The `TypedProblem` interface (segkit/launch.hpp).

  Shape shape() const {
    Shape shape = this->complete_shape(make_shape<Reducer>());
    shape.exclusive = exclusive;
    return shape;
  }

  std::array<Buffer, 4> get_buffers() const {
    return {this->get_keys_buffer(), this->get_values_buffer(),
            Buffer::from_array("results", results, this->items).allow_in_place("values"),
            Buffer::from_fault(this->fault)};
  }

  Status launch_trivial(Stream stream) const { return this->launch_validation(stream); }
};

}  // namespace segkit::inline SEGKIT_BUILD
