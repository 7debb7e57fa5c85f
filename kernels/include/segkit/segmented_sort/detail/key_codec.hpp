// Encodes values as signed integer keys in the order of the contract, so that one instruction compares two of
// them.
//
// A sorting network is not stable, which matters only for equal values that are distinguishable: the two
// zeros, NaNs, and any value whose index is an output. Their keys contain the item's index, which breaks
// ties. For a zero or a NaN the index replaces the value, which is then reloaded from the input.
#pragma once

#include "segkit/operators/ordered_bits.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

/// The arrays of a sort from item `base` on. Indices are relative to `base`.
template <class ValueType, bool WithIndices>
struct KeyCodec {
  using Value = ValueType;
  using Bits = SignedInteger<sizeof(Value)>;
  using Key = SignedInteger<sizeof(Value) * (WithIndices ? 2 : 1)>;
  static constexpr bool with_indices = WithIndices;
  static constexpr int index_limit = 1 << 16;
  /// The maximum of `Key`.
  static constexpr Key padding = (Key{1} << (8 * sizeof(Key) - 2)) - 1 + (Key{1} << (8 * sizeof(Key) - 2));

  const Value* values;
  Value* out_values;
  int64_t* indices;
  bool descending;
  int64_t base = 0;

  __device__ KeyCodec advance(int64_t item_count) const {
    return {values + item_count, out_values + item_count, WithIndices ? indices + item_count : nullptr,
            descending, base + item_count};
  }

  __device__ Key make_key(Value value, int index) const {
    const Key key = encode(__builtin_bit_cast(Bits, value), index);
    if constexpr (WithIndices) return key << value_bits | index;
    return key;
  }

  __device__ void store_output(int rank, Key key) const {
    if constexpr (WithIndices) {
      indices[rank] = base + static_cast<uint16_t>(key);
      key >>= value_bits;
    }
    out_values[rank] = __builtin_bit_cast(Value, decode(static_cast<Bits>(key)));
  }

 private:
  static constexpr int value_bits = 8 * sizeof(Value);
  static constexpr Bits sign_mask = std::numeric_limits<Bits>::min();
  static constexpr Bits infinity = __builtin_bit_cast(Bits, std::numeric_limits<Value>::infinity());

  /// Nonzero magnitudes are offset by `index_limit`, which frees [0, index_limit) for the indices of zeros.
  /// The indices of NaNs lie above infinity.
  __device__ Bits encode(Bits bits, int index) const {
    if constexpr (std::is_integral_v<Value>) return descending ? ~bits : bits;
    const Bits magnitude = bits & ~sign_mask;
    if (!is_nonzero_number(magnitude)) return (magnitude == 0 ? 0 : infinity + 2 * index_limit) + index;
    return to_twos_complement<Bits>(magnitude + index_limit, (bits < 0) != descending);
  }

  __device__ Bits decode(Bits key) const {
    if constexpr (std::is_integral_v<Value>) return descending ? ~key : key;
    const Bits magnitude = max(key, -key) - index_limit;
    if (!is_nonzero_number(magnitude)) return __builtin_bit_cast(Bits, values[static_cast<uint16_t>(key)]);
    return magnitude | ((key ^ (descending ? sign_mask : 0)) & sign_mask);
  }

  __device__ static bool is_nonzero_number(Bits magnitude) { return 0 < magnitude && magnitude <= infinity; }
};

/// Returns the shared-memory index of an item, with one element of padding per 128 bytes, so that blocked
/// accesses have no bank conflicts. It distributes over a sum if one term is a multiple of 32.
template <class Key>
__host__ __device__ constexpr int to_padded_index(uint32_t index) {
  return static_cast<int>(index + index / (128 / sizeof(Key)));
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
