// The typed arguments of `group_by_key`: a stable counting sort of records by key, which also returns the
// offsets of the groups. docs/operations.md has the contract.
//
//   segkit::GroupByKey problem{keys, records, items, num_keys, out_records, offsets};
#pragma once

#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "segkit/core/bounded_key_problem.hpp"
#include "segkit/core/records.hpp"
#include "segkit/launch.hpp"

namespace segkit::inline SEGKIT_BUILD {

namespace ops::group_by_key {
struct Auto;
}

/// A key outside [0, num_keys) is sorted as `num_keys`, so its record follows the last group.
template <IndexType OffsetType>
struct GroupByKey : BoundedKeyProblem {
  using Offset = OffsetType;
  using Auto = ops::group_by_key::Auto;

  Records records;
  Offset* offsets;                       ///< `num_keys + 1` entries.
  std::optional<int64_t*> indices = {};  ///< If set, receives each output's index in the input.

  GroupByKey(BoundedKeys keys, Records records, int64_t items, int64_t num_keys, OffsetType* offsets)
      : BoundedKeyProblem{keys, items, num_keys}, records(records), offsets(offsets) {}

  template <class Record>
  GroupByKey(BoundedKeys keys, const Record* records, int64_t items, int64_t num_keys, Record* out_records,
             OffsetType* offsets)
      : GroupByKey(keys, Records::from_arrays(records, out_records), items, num_keys, offsets) {}

  /// Returns the bits that distinguish the keys from 0 to `num_keys` inclusive.
  BitRange get_key_bits() const {
    const int bit_count = std::bit_width(static_cast<uint64_t>(num_keys));
    return {0, bit_count};
  }

  // The `TypedProblem` interface (segkit/launch.hpp).

  Shape shape() const {
    Shape shape = complete_shape(records.make_shape());
    shape.indices = indices.has_value();
    return shape;
  }

  Status check_arguments() const {
    SEGKIT_TRY(BoundedKeyProblem::check_arguments());
    if (std::cmp_greater(items, std::numeric_limits<Offset>::max())) {
      return make_invalid_argument("items is " + std::to_string(items) +
                                   ", which 32-bit offsets cannot hold; use i64");
    }
    return records.check_sizes(items);
  }

  std::array<Buffer, 6> get_buffers() const {
    return {keys.get_buffer(items),
            records.get_input_buffer(items),
            records.get_output_buffer(items),
            Buffer::from_array("offsets", offsets, num_keys + 1),
            Buffer::from_array("indices", indices, items),
            Buffer::from_fault(fault)};
  }

  bool is_trivial() const { return items == 0; }
  Status launch_trivial(Stream stream) const {
    SEGKIT_TRY(clear_fault(fault, stream));
    return gpu::memset_async(offsets, 0, (num_keys + 1) * sizeof(Offset), stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
