// `mean`. The sum is divided before it is narrowed to the result type, so the mean of finite items is finite,
// except for f64, whose sum may overflow. Integers are summed exactly.
#pragma once

#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// A type in which the sum of one block's items cannot overflow. f64 has no wider type, so its sum may.
template <class Item>
using WideSum = IfInteger<Item, std::conditional_t<sizeof(Item) == 8, __int128, int64_t>,
                          std::conditional_t<std::is_same_v<Item, Half>, float, double>>;

template <class Item>
struct Mean : BuiltInReducer<Op::mean, Item,
                             Plus<std::conditional_t<std::is_same_v<Item, BFloat16>, float, WideSum<Item>>>,
                             Plus<IfInteger<Item, __int128, double>>> {
  using Partial = typename Mean::Partial;
  using Total = typename Mean::Total;
  using Result = typename Mean::Result;

  /// bf16 partials are floats scaled by 2^-16, which take half the shared memory of doubles. The scaling is
  /// exact even if the scaled value is subnormal, because a float has 16 more fraction bits.
  __device__ Partial transform(Item item, int /*index_in_tile*/) const {
    if constexpr (std::is_same_v<Item, BFloat16>) return to_compute_type(item) * 0x1p-16F;
    return to_compute_type(item);
  }
  __device__ Total promote(Partial sum, int64_t /*tile_base*/) const {
    if constexpr (std::is_same_v<Item, BFloat16>) return sum * 0x1p16;
    return sum;
  }

  __device__ Result finalize(Total sum, Range segment) const {
    if constexpr (std::is_integral_v<Item>) {
      // Converting a 128-bit integer to double is slow, and `high` is almost always zero.
      const auto low = static_cast<int64_t>(sum);
      const auto high = static_cast<int64_t>((sum - low) >> 64);
      const auto value = static_cast<double>(low);
      return (high == 0 ? value : static_cast<double>(high) * 0x1p64 + value) /
             static_cast<double>(segment.size());
    } else {
      return static_cast<Result>(sum / static_cast<double>(segment.size()));
    }
  }
  Result get_empty_result() const { return std::numeric_limits<Result>::quiet_NaN(); }
};

SEGKIT_DEFINE_OPERATOR(mean, 3, Mean, .result_rule = ResultRule::floating,
                       .atomic_form = AtomicForm::add_and_count, .supports_scan = false);

}  // namespace segkit::inline SEGKIT_BUILD
