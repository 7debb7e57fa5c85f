// Partitions the merge path into tiles that fit in shared memory, and loads one tile. A tile's rows and
// offsets share one buffer and are in flight together: the more rows a tile has, the fewer offsets.
#pragma once

#include "segkit/block/offset_tile.hpp"
#include "segkit/core/arena.hpp"
#include "segkit/device/merge_path/partition.hpp"

namespace segkit::inline SEGKIT_BUILD {

struct TilePartition {
  MergePathPartition path;
  Coordinate* coordinates;  ///< The start of each tile, or null if each block searches for its own.
  bool evict_first;

  template <class Tile, class P>
  TilePartition(Arena& arena, const P& problem, const Tile& tile, int64_t output_bytes)
      : path{problem.offsets, problem.segments, problem.items,
             OffsetTile<Tile, P>::get_rows_per_offset(tile, problem),
             OffsetTile<Tile, P>::get_max_rows(tile)},
        coordinates(should_use_partition_kernel(path, tile.column_tile_count())
                        ? arena.allocate<Coordinate>(path.tile_count + 1)
                        : nullptr),
        evict_first(should_evict_first(output_bytes)) {}

  /// A block has no loads in flight while it searches, which costs about a fifth of the throughput. The
  /// partition kernel costs a fixed time instead. It is faster above 20 tiles per SM, unless there are at
  /// most 1024 segments, whose offsets stay in L1.
  static bool should_use_partition_kernel(const MergePathPartition& path, int column_tile_count) {
    return path.tile_count * column_tile_count > 20 * gpu::get_device_properties().multiprocessors &&
           path.segment_count > 1024;
  }

  bool uses_partition_kernel() const { return coordinates != nullptr; }

  /// If `uses_partition_kernel`, the next launch may be programmatic.
  Status launch(Stream stream) const {
    return uses_partition_kernel() ? launch_partition(path, coordinates, stream) : Status{};
  }
};

/// One tile of the merge path in shared memory. `Base` is an `OffsetTile` or derives from one.
template <class Base>
class MergePathTile : public Base {
 public:
  /// Block-wide. It ends with a `__syncthreads()`.
  __device__ MergePathTile(const auto& tile, const auto& problem, const TilePartition& partition,
                           int64_t tile_index)
      : Base(tile, problem) {
    SEGKIT_SHARED(SegmentInfo, segment_info, 1);
    SEGKIT_SHARED(Coordinate, tile_endpoints, 2);
    segment_info_ = segment_info;
    const MergePathPartition& path = partition.path;
    if (partition.coordinates == nullptr) {
      if (gpu::warp() < 2) {  // Warp 0 searches for the start of the tile, and warp 1 for its end.
        const Coordinate coordinate =
            path.get_coordinate(tile_index + gpu::warp(), path.search_diagonal(tile_index + gpu::warp()));
        if (gpu::lane() == 0) tile_endpoints[gpu::warp()] = coordinate;
      }
      __syncthreads();  // Warp 0 reads both coordinates.
    }
    if (gpu::warp() == 0) {  // One warp issues the copies, so the others skip the address arithmetic.
      const gpu::AsyncCopy async_copy(partition.evict_first);
      gpu::grid_dependency_sync();
      const Coordinate begin = partition.coordinates ? partition.coordinates[tile_index] : tile_endpoints[0];
      const Coordinate end =
          partition.coordinates ? partition.coordinates[tile_index + 1] : tile_endpoints[1];
      const int segment_count = path.is_valid_tile(begin, end) ? end.segment - begin.segment : -1;

      // The offsets follow the rows, with the same misalignment modulo a cache line as their source.
      int offsets_byte_offset =
          this->issue_load({begin.row, segment_count < 0 ? begin.row : end.row}, async_copy);
      problem.offsets.visit([&]<class Index>(const Index* offsets) {
        offsets_byte_offset +=
            (get_misalignment(offsets + begin.segment, cache_line_bytes) - offsets_byte_offset) %
            cache_line_bytes;
        copy_async(this->template get_storage<Index>(offsets_byte_offset), offsets + begin.segment,
                   segment_count + 1, async_copy);
      });
      if (gpu::lane() == 0)
        *segment_info = {{begin.segment, end.segment}, segment_count, offsets_byte_offset};
      async_copy.wait();
    }
    __syncthreads();  // The rows, the offsets and `segment_info` are in shared memory.
  }

  /// The segments that end in this tile.
  __device__ Range segments() const { return segment_info_->segments; }

  /// Sets the tail flags of `segments()`. Returns false if this thread found the offsets invalid.
  __device__ bool flag_tile_segments() {
    return segment_info_->count >= 0 &&
           visit_offsets([&](auto* offsets, int count) { return this->flag_segments(offsets, count); });
  }

  /// Returns `visitor(offsets, count)`, with the `count + 1` offsets of `segments()` in shared memory.
  template <class Visitor>
  __device__ auto visit_offsets(Visitor visitor) const {
    return this->problem().offsets.visit([&]<class Index>(const Index*) {
      return visitor(this->template get_storage<const Index>(segment_info_->offsets_byte_offset),
                     segment_info_->count);
    });
  }

 private:
  /// Written by warp 0 for the rest of the block.
  struct alignas(16) SegmentInfo {
    Range segments;
    int count;                ///< `segments.size()`, or -1 if the tile is invalid.
    int offsets_byte_offset;  ///< Where the offsets start in the storage.
  };

  SegmentInfo* segment_info_;
};

}  // namespace segkit::inline SEGKIT_BUILD
