// Radix-partitioned tables, where a "band" is one partition's range of keys. One radix pass partitions the
// items by the high bits of their keys, and stores only the low 16 bits. A partition has at most 2^16 keys,
// and is accumulated as in private_tables.hpp: in shared-memory tables if five blocks can hold its keys, and
// otherwise with global atomics. A partition with few items skips the global accumulators
// (detail/sparse_partitions.hpp).
//
// It reads the input, writes it and reads it again, so it is slower than private_tables.hpp while a few
// tables hold all keys. Beyond that it is faster, because its time hardly grows with the key count. If most
// keys are close to their predecessor, the device skips the partitioning (detail/key_locality.hpp).
//
// See Beamer, Asanovic and Patterson, "Reducing PageRank Communication via Propagation Blocking", 2017.
#pragma once

#include "segkit/device/radix/sorter.hpp"
#include "segkit/scatter_reduce/detail/key_locality.hpp"
#include "segkit/scatter_reduce/detail/sparse_partitions.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

/// The radix pass. Its kernels do nothing unless `predicate` is true.
template <class Item>
class RadixPartitioner {
  using Value = std::conditional_t<sizeof(Item) <= 4, uint32_t, uint64_t>;
  using Tile = radix::DefaultTile<uint32_t, Value>;

 public:
  /// A key outside [0, num_keys) is clamped to `num_keys`, so it stays detectably invalid.
  RadixPartitioner(Arena& arena, const auto& problem, DevicePredicate predicate)
      : pass_{.index = 0,
              .item_count = problem.items,
              .digit = select_high_digit(std::bit_width(static_cast<uint64_t>(problem.num_keys))),
              .max_key = static_cast<uint64_t>(problem.num_keys),
              .keys = problem.keys.array,
              .values = AnyIntArray::from_pointer(problem.values),
              .out_keys = AnyIntArray::from_pointer(arena.allocate<uint16_t>(problem.items)),
              .out_values = AnyIntArray::from_pointer(arena.allocate<Item>(problem.items)),
              .dropped_bits = 0},
        upsweep_(arena, problem.items, radix::select_tile_size<Tile>(problem.items, pass_.digit.bit_count),
                 pass_.digit.bit_count) {
    upsweep_.offsets.predicate = predicate;
  }

  Status launch(Stream stream) const {
    SEGKIT_TRY(radix::launch_upsweep<uint32_t>(pass_, upsweep_.offsets, stream));
    return radix::launch_scatter<Tile>(pass_, upsweep_, stream);
  }

  /// Row 0 of the upsweep's `chunk_offsets` holds each partition's first item index.
  Partitions get_partitions() const {
    return {.starts = upsweep_.offsets.chunk_offsets,
            .count = pass_.digit.bin_count(),
            .low_bit_count = pass_.digit.shift,
            .item_count = pass_.item_count,
            .predicate = upsweep_.offsets.predicate};
  }

  /// Returns `elements` in partitioned order. The only functor here is `ConstantOne`, which needs no
  /// reordering.
  template <class Values>
  Elements<Values> get_partitioned(Elements<Values> elements) const {
    elements.keys = pass_.out_keys;
    if constexpr (std::is_pointer_v<Values>) elements.values = static_cast<Values>(pass_.out_values.data);
    return elements;
  }

 private:
  /// Ranking costs the same for up to 7 bits. More are used only if a partition would exceed 2^14 keys, which
  /// is about what fits in one block with both a fixed-point and a full-precision table.
  static radix::DigitExtractor select_high_digit(int key_bits) {
    const int digit_bits = min(clamp(key_bits - 14, 7, radix::max_digit_bits), key_bits);
    return {key_bits - digit_bits, digit_bits, /*sign_bit=*/-1};
  }

  radix::Pass pass_;
  radix::UpsweepOffsets upsweep_;
};

struct BandedTables {
  static constexpr Info info{
      .name = "banded_tables",
      .idea = "Radix-partition the items by high key bits, so that each partition fits a table",
      .reading_order = 40,
      .reproducible = false,
      .keeps_order = false};
  static constexpr bool finds_faults = true;

  template <class P>
  struct Scratch {
    Scratch(Arena& arena, const P& problem)
        : has_key_locality(arena.allocate<bool>(1)),
          accumulators(arena, problem),
          partitioner(arena, problem, {has_key_locality, /*expected=*/false}) {}

    bool* has_key_locality;
    Accumulators<typename P::Reducer> accumulators;
    RadixPartitioner<typename P::Item> partitioner;
  };

  /// Partitioning discards the item indices that arg operators need. The key bits below the digit must fit in
  /// a `uint16_t`.
  static constexpr bool supports(const Shape& shape) {
    return shape.columns == 1 && !is_arg_operator(shape.op) && supports_atomics(shape) &&
           shape.num_keys < 1 << (16 + radix::max_digit_bits);
  }

  template <class P>
  static size_t workspace_bytes(const P& problem) {
    return Arena::get_required_bytes<Scratch<P>>(problem);
  }

  template <class P>
  static Status launch(const P& problem, Arena& arena, Stream stream) {
    static_assert(P::can_partition);
    Scratch<P> scratch(arena, problem);
    auto& accumulators = scratch.accumulators;
    const auto& partitioner = scratch.partitioner;
    const Partitions partitions = partitioner.get_partitions();
    if (problem.items > 0) {
      SEGKIT_TRY(
          launch_key_locality_detection(problem.keys, problem.items, scratch.has_key_locality, stream));
      SEGKIT_TRY(partitioner.launch(stream));
      accumulators.partitions = partitions;
      // The sparse kernel has no second pass for counts. The init and finalize kernels skip
      // `accumulator_tile_size` outputs at a time, which must lie in one partition.
      if (!accumulators.needs_counts && 1 << partitions.low_bit_count >= accumulator_tile_size) {
        accumulators.partitions.min_dense_items =
            get_min_dense_items(problem.items, problem.num_keys, partitions.low_bit_count);
      }
    }
    return launch_atomic_reduce(
        problem, accumulators, stream, [&](const auto& elements, auto op, auto* destination) {
          // `has_key_locality` enables exactly one of these two launches.
          const Partitions unpartitioned{.item_count = problem.items,
                                         .predicate = {scratch.has_key_locality, true}};
          SEGKIT_TRY(launch_privatized(elements, op, destination, unpartitioned, stream));
          SEGKIT_TRY(launch_privatized(partitioner.get_partitioned(elements), op, destination,
                                       accumulators.partitions, stream));
          if constexpr (!always_needs_counts<typename P::Reducer> &&
                        std::is_pointer_v<decltype(elements.values)>) {
            if (accumulators.partitions.min_dense_items > 0)
              return launch_sparse_partitions(partitioner.get_partitioned(elements), accumulators, stream);
          }
          return Status{};
        });
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
