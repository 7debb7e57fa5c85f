// The atomic forms of the built-in operators. An `AtomicOp` has:
//
//   Accumulator  The type of a global accumulator. All zero bits are the identity.
//   Monoid       The operator on accumulators.
//   WarpOp       A possibly narrower operator, accurate enough for the items of one warp.
//   transform    Converts an item to a value of `WarpOp`, given its element index and output index.
#pragma once

#include "segkit/core/equality.hpp"
#include "segkit/operators/mean.hpp"
#include "segkit/operators/ordered_bits.hpp"
#include "segkit/operators/sum.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

/// A `float` result has a `double` accumulator, because a million additions to one `float` exceed the
/// accuracy bound (operators/reducer.hpp).
template <class Reducer>
struct AtomicSum {
  using Item = typename Reducer::Item;
  using Accumulator = typename Reducer::Total;
  using Monoid = Plus<Accumulator>;
  /// A mean uses `WideSum`, so that its sum does not overflow.
  using WarpOp = Plus<std::conditional_t<Reducer::info.atomic_form == AtomicForm::add_and_count,
                                         WideSum<Item>, typename Reducer::Partial>>;
  static constexpr bool supports_fixed_point = sizeof(Item) <= 4;

  __device__ typename WarpOp::Value transform(Item item, int64_t /*element*/, uint32_t /*output*/) const {
    return to_compute_type(item);
  }
};

/// An `AtomicOp` whose values mostly fit in 32-bit fixed point (fixed_point.hpp).
template <class AtomicOp>
concept SupportsFixedPoint = AtomicOp::supports_fixed_point;

/// The input whose `AtomicSum` counts the items of each key.
struct ConstantOne {
  __device__ int32_t operator()(int64_t) const { return 1; }
};

/// Min and max as the hardware's unsigned atomic max, on an order-preserving encoding of the items. For min,
/// the encoding is complemented. NaN has the greatest code, so it propagates.
template <class Item>
struct AtomicMinMax {
  using Value = ComputeType<Item>;
  using Accumulator = std::conditional_t<sizeof(Value) == 4, uint32_t, uint64_t>;
  using Monoid = MinMaxOp<Accumulator, Extremum::max>;
  using WarpOp = Monoid;
  static constexpr Accumulator sign_bit = ~(~Accumulator{0} >> 1);

  /// All ones for min, and zero for max. It is a run-time value, so min and max share their kernels.
  Accumulator direction_mask;

  explicit AtomicMinMax(AtomicForm form) : direction_mask(form == AtomicForm::min ? ~Accumulator{0} : 0) {}

  __device__ Accumulator transform(Item item, int64_t /*element*/, uint32_t /*output*/) const {
    const Value value = to_compute_type(item);
    if (value != value) return ~Accumulator{0};  // NOLINT(misc-redundant-expression): true for NaN.
    return order_if_float(__builtin_bit_cast(Accumulator, value)) ^ sign_bit ^ direction_mask;
  }

  __device__ Value decode(Accumulator code) const {
    if (code == 0) {
      return direction_mask != 0 ? extremum_identity<Value, Extremum::min>
                                 : extremum_identity<Value, Extremum::max>;
    }
    return __builtin_bit_cast(Value, order_if_float(code ^ direction_mask ^ sign_bit));
  }

 private:
  __device__ static Accumulator order_if_float(Accumulator bits) {
    return std::is_floating_point_v<Value> ? to_ordered_bits<SignedInteger<sizeof(Value)>>(bits) : bits;
  }
};

/// An `AtomicOp` for which most items transform to the identity, and so cause no atomic. Splitting its keys
/// among several blocks would save less than reading the items again costs.
template <class AtomicOp>
concept HasMostlyIdentityUpdates = AtomicOp::has_mostly_identity_updates;

/// The second pass of an arg operator: finds the first row whose item equals the extreme value of its output.
/// It accumulates the maximum of `~row`, so that zero is the identity.
template <class Item>
struct AtomicArgIndex {
  using Accumulator = uint64_t;
  using Monoid = MinMaxOp<Accumulator, Extremum::max>;
  using WarpOp = Monoid;

  static constexpr bool has_mostly_identity_updates = true;

  AtomicMinMax<Item> first_pass;
  const typename AtomicMinMax<Item>::Accumulator* extreme_values;
  int64_t column_count;

  __device__ Accumulator transform(Item item, int64_t element, uint32_t output) const {
    return NanEqual()(to_compute_type(item), first_pass.decode(extreme_values[output]))
               ? ~(element / column_count)
               : 0;
  }
};

template <class Reducer>
inline constexpr bool always_needs_counts = Reducer::info.atomic_form == AtomicForm::add_and_count;

constexpr bool is_atomic_sum(AtomicForm form) {
  return form == AtomicForm::add || form == AtomicForm::add_and_count;
}

/// The `AtomicOp` of a reducer's first pass.
template <HasAtomicForm Reducer>
using AtomicOpFor = std::conditional_t<is_atomic_sum(Reducer::info.atomic_form), AtomicSum<Reducer>,
                                       AtomicMinMax<typename Reducer::Item>>;

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
