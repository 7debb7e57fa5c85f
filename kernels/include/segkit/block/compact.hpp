// Block-wide stream compaction: lists the flagged rows of a tile, in order.
//
// Only row indices are compacted. Keys and values stay in shared memory until the thread that stores an
// output reads them, so the cost follows the output count and the global stores are coalesced.
#pragma once

#include "segkit/block/scan.hpp"
#include "segkit/block/tile_shape.hpp"
#include "segkit/operators/monoids.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// A type of its own, so that its `BlockScan` shares no shared memory with that of a reducer on `Plus<int>`.
struct FlagCountOp : Plus<int> {};

template <class Tile>
class BlockCompact {
  static_assert(Tile::capacity <= 1 << 16, "row indices have 16 bits");

 public:
  __device__ BlockCompact() {
    SEGKIT_SHARED(uint16_t, rows, Tile::capacity);
    rows_ = rows;
  }

  /// Bit i of `flags` selects this thread's row i. It contains one `__syncthreads()`, and the block needs
  /// another before `get_row`.
  __device__ void rank_flags(const Tile& tile, uint32_t flags) {
    const BlockScan scan(tile, FlagCountOp(), FlaggedValue<int>{__popc(flags), false});
    count_ = scan.get_block_aggregate().value;
    if (flags == 0) return;
    for (uint16_t* next = rows_ + scan.get_exclusive_prefix().value; flags != 0; flags &= flags - 1) {
      *next++ = tile.first_row() + __ffs(flags) - 1;
    }
  }

  __device__ int count() const { return count_; }
  __device__ int get_row(int rank) const { return rows_[rank]; }

 private:
  uint16_t* rows_;
  int count_ = 0;
};

}  // namespace segkit::inline SEGKIT_BUILD
