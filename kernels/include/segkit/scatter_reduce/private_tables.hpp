// A privatized histogram: each block accumulates a range of items in a shared-memory table, and adds the
// table to the global accumulators once (detail/block_accumulator.hpp). If the keys do not fit in one table,
// up to five blocks read the same items and each accumulates one range of the keys.
//
// While one table holds all keys, it runs at memory bandwidth. Each further block reads the items again.
// There is no table beyond five blocks, or if a block has fewer items than keys. Only hot keys then
// accumulate in shared memory, and any other item costs a global atomic.
//
// See Shams and Kennedy, "Efficient Histogram Algorithms for NVIDIA CUDA Compatible Devices", 2007.
#pragma once

#include "segkit/scatter_reduce/detail/block_accumulator.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

struct PrivateTables : AtomicVariant<PrivateTables> {
  static constexpr Info info{
      .name = "private_tables",
      .idea = "A privatized table in each block's shared memory, with replicas for hot keys",
      .reading_order = 30,
      .reproducible = false,
      .keeps_order = false};

  static constexpr bool supports(const Shape& shape) { return supports_atomics(shape); }

  template <class Values, class AtomicOp>
  static Status launch_accumulate(const Elements<Values>& elements, AtomicOp op,
                                  typename AtomicOp::Accumulator* accumulators, Stream stream) {
    return launch_privatized(elements, op, accumulators, Partitions{.item_count = elements.count}, stream);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
