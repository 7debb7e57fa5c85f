// Merge-path load balancing (Odeh and others, 2012; Merrill and Garland, 2016). The path merges the rows and
// the segment ends in the order in which a sequential loop visits them. Equal-length intervals of the path,
// the tiles, are equal work for any segment lengths, so empty segments are distributed like rows.
//
// With invalid offsets the coordinates may be out of order. They still lie within the arrays, the first is at
// segment 0, and the last is at `segment_count`.
#pragma once

#include "segkit/core/offsets.hpp"
#include "segkit/warp/search.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// A point on the path: the numbers of segment ends and of rows before it.
struct alignas(16) Coordinate {
  int64_t segment;
  int64_t row;
};

/// The diagonal of a coordinate is its distance along the path: `row + segment_weight * segment`.
struct MergePathPartition {
  Offsets offsets;
  int64_t segment_count;
  int64_t row_count;
  int segment_weight;  ///< The cost of a segment end, in rows. With 0, tiles have equal row counts.
  int tile_size;       ///< In diagonals.
  int64_t tile_count = max(ceil_div(row_count + segment_weight * segment_count, tile_size), 1);

  /// Returns the diagonal at which `segment`, whose start offset is `offset`, begins.
  __device__ int64_t get_diagonal(int64_t segment, int64_t offset) const {
    return clamp(offset, 0, row_count) + segment_weight * segment;
  }

  /// Warp-wide: returns the segment that contains the first diagonal of tile `tile_index`.
  __device__ int64_t search_diagonal(int64_t tile_index) const {
    const int64_t diagonal = tile_index * tile_size;
    const Range candidates{tile_index == tile_count ? segment_count : 0, tile_index == 0 ? 0 : segment_count};
    return offsets.visit([&](const auto* starts) {
      return warp_partition_point(candidates, [&](int64_t segment) {
        return starts[segment + 1] <= diagonal - segment_weight * (segment + 1);
      });
    });
  }

  /// Returns the start of tile `tile_index`, given the `segment` that the search found for it.
  __device__ Coordinate get_coordinate(int64_t tile_index, int64_t segment) const {
    const int64_t row = tile_index * tile_size - segment_weight * segment;
    return {segment,
            clamp(clamp(row, offsets[segment], offsets[min(segment + 1, segment_count)]), 0, row_count)};
  }

  /// Whether the path from `begin` to `end` fits in one tile. Only invalid offsets make it false.
  __device__ bool is_valid_tile(Coordinate begin, Coordinate end) const {
    const uint64_t tile_segments = end.segment - begin.segment;
    const uint64_t tile_rows = end.row - begin.row;
    return max(tile_segments, tile_rows) <= static_cast<uint64_t>(tile_size) &&
           static_cast<int>(tile_rows) + (static_cast<int>(tile_segments) - 1) * segment_weight < tile_size;
  }
};

}  // namespace segkit::inline SEGKIT_BUILD
