// Segment offsets (CSR row pointers) of 32 or 64 bits. Valid offsets are non-decreasing and within
// [0, item_count].
#pragma once

#include "segkit/core/int_array.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// The width is a run-time value, which halves the number of kernels. The branch on it is uniform, and costs
/// little next to the load.
class Offsets {
 public:
  Offsets(const int32_t* data) : array_(AnyIntArray::from_pointer(data)) {}
  Offsets(const int64_t* data) : array_(AnyIntArray::from_pointer(data)) {}

  /// Returns `visitor(pointer)` with the typed pointer, so that a loop branches on the width only once.
  template <class Visitor>
  __device__ auto visit(Visitor visitor) const {
    return array_.visit<const int64_t, const int32_t>(visitor);
  }

  __device__ int64_t operator[](int64_t index) const {
    return visit([index](const auto* data) -> int64_t { return data[index]; });
  }

  /// Returns the segment's items, clamped to [0, item_count] in case the offsets are invalid.
  __device__ Range get_segment_range(int64_t segment, int64_t item_count) const {
    const int64_t begin = clamp((*this)[segment], 0, item_count);
    return {begin, clamp((*this)[segment + 1], begin, item_count)};
  }

  const void* data() const { return array_.data; }
  Dtype dtype() const { return array_.dtype(); }
  __host__ __device__ int element_bytes() const { return array_.element_bytes; }
  Buffer get_buffer(int64_t segment_count) const { return array_.get_buffer("offsets", segment_count + 1); }

  /// Prefetches the start offsets of `segments` into L2.
  __device__ void prefetch(Range segments) const {
    gpu::prefetch(static_cast<const char*>(array_.data) + segments.begin * element_bytes(),
                  segments.size() * element_bytes());
  }

  /// Prefetches the 1 KiB chunk `chunk_index` of the array into L2, if the array is that long.
  __device__ void prefetch_chunk(int64_t chunk_index, int64_t segment_count) const {
    constexpr int chunk_bytes = 1024;
    const int64_t bytes = min((segment_count + 1) * element_bytes() - chunk_index * chunk_bytes, chunk_bytes);
    if (bytes > 0) gpu::prefetch(static_cast<const char*>(array_.data) + chunk_index * chunk_bytes, bytes);
  }

  /// The block strides over the offsets of `segments`. Returns the first `Fault::code` that this thread
  /// finds.
  __device__ uint64_t find_first_error(Range segments, int64_t item_count) const {
    uint64_t code = Fault::none;
    for (int64_t index = segments.begin + gpu::thread(); index <= segments.end && code == Fault::none;
         index += blockDim.x) {
      code = get_error_code(index, item_count);
    }
    return code;
  }

  /// Block-wide: merges the first invalid offset of `segments` into `*fault`, unless `fault` is null.
  __device__ void report_first_error(Range segments, int64_t item_count, Fault* fault) const {
    const uint64_t code = fault == nullptr ? Fault::none : find_first_error(segments, item_count);
    if (code != Fault::none) gpu::atomic_min(&fault->code, code);
  }

  /// Returns the `Fault::code` of the offset at `index`, which is `Fault::none` if the offset is valid.
  __device__ uint64_t get_error_code(int64_t index, int64_t item_count) const {
    const int64_t offset = (*this)[index];
    const uint64_t index_bits = static_cast<uint64_t>(index) << Fault::kind_bits;
    if (offset < 0) return index_bits | Fault::negative_offset;
    if (index > 0 && offset < (*this)[index - 1]) return index_bits | Fault::decreasing_offset;
    return offset > item_count ? index_bits | Fault::offset_past_end : Fault::none;
  }

 private:
  AnyIntArray array_;
};

}  // namespace segkit::inline SEGKIT_BUILD
