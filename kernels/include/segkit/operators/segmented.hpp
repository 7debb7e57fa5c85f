// The (value, flag) pair that turns a segmented scan into an ordinary scan (Blelloch, "Prefix Sums and Their
// Applications", 1990).
#pragma once

#include "segkit/core/math.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// The aggregate of a contiguous range of items in a segmented scan.
template <class Value, class Flag = bool>
struct FlaggedValue {
  Value value;  ///< The reduction of the items after the last segment boundary, or of all items if none.
  Flag has_boundary;  ///< Whether a segment ends within the range.
};

/// Lifts `Monoid` to flagged values: a boundary in the right operand discards the left value.
template <class Monoid>
struct SegmentedScanOp {
  /// `Flag` is widened so that the struct has no padding bytes for values aligned to 4 or 8 bytes, because
  /// shuffles move padding one byte at a time.
  using Flag = std::conditional_t<alignof(typename Monoid::Value) == 8, int64_t, int32_t>;
  using Value = FlaggedValue<typename Monoid::Value, Flag>;

  Monoid combine;

  __device__ Value identity() const { return {combine.identity(), 0}; }
  __device__ Value operator()(const Value& left, const Value& right) const {
    return {right.has_boundary ? right.value : combine(left.value, right.value),
            left.has_boundary | right.has_boundary};
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
