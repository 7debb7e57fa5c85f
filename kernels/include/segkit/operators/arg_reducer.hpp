// The reducer behind `argmin` and `argmax`: the index of the first extreme item, or of the first NaN.
#pragma once

#include "segkit/operators/ordered_bits.hpp"
#include "segkit/operators/reducer.hpp"

namespace segkit::inline SEGKIT_BUILD {

template <Op Operator, Extremum Direction, class Item>
struct ArgReducer : BuiltInReducer<Operator, Item, ArgMinMaxOp<ComputeType<Item>, Direction, int32_t, false>,
                                   ArgMinMaxOp<ComputeType<Item>, Direction, int64_t, true>> {
  using Partial = typename ArgReducer::Partial;
  using Total = typename ArgReducer::Total;

  __device__ Partial transform(Item item, int index_in_tile) const {
    return {to_compute_type(item), index_in_tile};
  }
  __device__ Total promote(Partial best, int64_t tile_base) const {
    return {best.value, tile_base + best.index};
  }
  /// If `best.value` is the identity, all items tie and the first is the result. Handling that here saves a
  /// test for the identity in every comparison.
  __device__ int64_t finalize(Total best, Range segment) const {
    return best.value == extremum_identity<ComputeType<Item>, Direction> ? segment.begin : best.index;
  }
  int64_t get_empty_result() const { return -1; }
};

/// For half types, the partial packs the value and its index into one int32 whose maximum is the result. That
/// halves the shared memory of a tile. The upper 19 bits order the values, and the index is subtracted, so
/// that the lowest index is selected on a tie.
template <Op Operator, Extremum Direction, class Item>
  requires(sizeof(Item) == 2 && !std::is_arithmetic_v<Item>)
struct ArgReducer<Operator, Direction, Item>
    : BuiltInReducer<Operator, Item, MinMaxOp<int32_t, Extremum::max>,
                     ArgMinMaxOp<int32_t, Extremum::max, int64_t, true>> {
  using Total = typename ArgReducer::Total;

  __device__ int32_t transform(Item item, int index_in_tile) const {
    const float value = to_compute_type(item);
    const auto magnitude = __builtin_bit_cast(int32_t, gpu::canonicalize_float(fabsf(value)));
    const bool ranks_below_zero = Direction == Extremum::max ? value < 0 : value > 0;
    return to_twos_complement(magnitude, ranks_below_zero) - index_in_tile;
  }
  __device__ Total promote(int32_t best, int64_t tile_base) const {
    // Before the index is subtracted, the low 13 bits are zeros for a number and ones for the canonical NaN.
    constexpr int32_t infinity = 0x7f800000;
    const uint32_t index = (best > infinity ? ~best : -static_cast<uint32_t>(best)) & max_partial_index;
    return {static_cast<int32_t>(best + index), tile_base + index};
  }
  __device__ int64_t finalize(Total best, Range) const { return best.index; }
  int64_t get_empty_result() const { return -1; }
};

}  // namespace segkit::inline SEGKIT_BUILD
