// The typed arguments of `unique_pairs`, which keeps each (key, value) pair that differs from its
// predecessor. docs/operations.md has the contract.
//
//   segkit::UniquePairs problem{keys, values, items, out_keys, out_values, count};
#pragma once

#include <array>

#include "segkit/core/key_run_problem.hpp"
#include "segkit/launch.hpp"
#include "segkit/operators/all.hpp"
#include "segkit/unique_pairs/detail/policy.hpp"

namespace segkit::inline SEGKIT_BUILD {

namespace ops::unique_pairs {
struct Auto;
}

/// `equal` is called as `equal(key, value, next_key, next_value)`.
template <class Keys, class Values, class Equal = NanEqual>
struct UniquePairs : KeyRunProblem<Keys, Values, Equal> {
  using Value = ElementOf<Values>;
  using Auto = ops::unique_pairs::Auto;
  using Policy = ops::unique_pairs::Policy<UniquePairs>;
  static constexpr bool runs_user_code =
      !KeyRunProblem<Keys, Values, Equal>::is_safe_on_padding || !std::is_arithmetic_v<Value>;

  ElementOf<Keys>* out_keys;  ///< Both outputs have `items` entries, and each may alias its input.
  Value* out_values;
  int64_t* count;  ///< The number of pairs kept, in device memory.

  UniquePairs(Keys keys, Values values, int64_t items, ElementOf<Keys>* out_keys,
              ElementOf<Values>* out_values, int64_t* count, Equal equal = {})
      : KeyRunProblem<Keys, Values, Equal>{keys, values, items, equal},
        out_keys(out_keys),
        out_values(out_values),
        count(count) {}

  bool is_in_place() const {
    return this->get_keys_buffer().address == reinterpret_cast<uintptr_t>(out_keys) ||
           this->get_values_buffer().address == reinterpret_cast<uintptr_t>(out_values);
  }

  // The `TypedProblem` interface (segkit/launch.hpp).

  Shape shape() const { return this->complete_shape({.dtype = dtype_of<Value>().value_or(Dtype::f32)}); }

  std::array<Buffer, 6> get_buffers() const {
    return {this->get_keys_buffer(),
            this->get_values_buffer(),
            Buffer::from_array("out_keys", out_keys, this->items).allow_in_place("keys"),
            Buffer::from_array("out_values", out_values, this->items).allow_in_place("values"),
            Buffer::from_array("count", count, 1),
            Buffer::from_fault(this->fault)};
  }

  Status launch_trivial(Stream stream) const { return this->launch_zero_count(count, stream); }
};

}  // namespace segkit::inline SEGKIT_BUILD
