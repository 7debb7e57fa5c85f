// CUB's stable sorts of values: by segment, as one radix sort of (segment, value) keys, and as a plain radix
// sort where there is one segment.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "baselines/helpers.hpp"
#include "baselines/radix_sort.hpp"

namespace segkit::harness {
namespace {

/// These sorts take seconds each to compile, so they cover ascending f32 with i32 offsets, and the shapes
/// that differ from it in one of the direction, the value type and the offset type.
bool is_near_default_sort(const Shape& shape) {
  const int difference_count =
      int{shape.descending} + int{shape.dtype != Dtype::f32} + int{shape.index != Dtype::i32};
  return is_basic_shape(shape) && fits_32_bits(shape.items) && !shape.indices && difference_count <= 1;
}

struct SegmentedSortKeys {
  static bool supports(const Shape& shape) {
    return is_near_default_sort(shape) && fits_32_bits(shape.segments);
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const Shape& shape = problem.shape;
    const auto sort = [&]<class Value, class Index>(Value, Index, auto descending) {
      const auto* values = static_cast<const Value*>(problem.values);
      auto* sorted = static_cast<Value*>(problem.out_values);
      const auto* begins = static_cast<const Index*>(problem.offsets);
      const auto* ends = begins == nullptr ? nullptr : begins + 1;
      if constexpr (descending) {
        return cub::DeviceSegmentedSort::StableSortKeysDescending(
            temp_storage, bytes, values, sorted, shape.items, shape.segments, begins, ends, stream);
      } else {
        return cub::DeviceSegmentedSort::StableSortKeys(temp_storage, bytes, values, sorted, shape.items,
                                                        shape.segments, begins, ends, stream);
      }
    };
    if (shape.descending) return sort(float{}, int32_t{}, std::true_type{});
    if (shape.index == Dtype::i64) return sort(float{}, int64_t{}, std::false_type{});
    return visit_value_type(shape.dtype,
                            [&](auto value) { return sort(value, int32_t{}, std::false_type{}); });
  }
};

struct SingleSegmentSort {
  static bool supports(const Shape& shape) {
    return is_near_default_sort(with_i32_index(shape)) && shape.segments == 1;
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const auto items = static_cast<int32_t>(problem.shape.items);
    if (problem.shape.descending) {
      return cub::DeviceRadixSort::SortKeysDescending(
          temp_storage, bytes, static_cast<const float*>(problem.values),
          static_cast<float*>(problem.out_values), items, 0, 32, stream);
    }
    return visit_value_type(problem.shape.dtype, [&]<class Value>(Value) {
      return cub::DeviceRadixSort::SortKeys(temp_storage, bytes, static_cast<const Value*>(problem.values),
                                            static_cast<Value*>(problem.out_values), items, 0,
                                            8 * sizeof(Value), stream);
    });
  }
};

/// Maps the bits of a 4-byte value to an unsigned integer that ascends in the requested order, and back.
struct SortKeyCodec {
  static constexpr uint32_t sign_bit = 1U << 31U;

  bool is_float;
  uint32_t direction_mask;  ///< All ones for a descending sort.

  explicit SortKeyCodec(const Shape& shape)
      : is_float(shape.dtype == Dtype::f32), direction_mask(shape.descending ? ~0U : 0) {}

  __device__ uint32_t encode(uint32_t bits) const {
    return (is_float && bits >= sign_bit ? ~bits : bits ^ sign_bit) ^ direction_mask;
  }
  __device__ uint32_t decode(uint32_t key) const {
    key ^= direction_mask;
    return is_float && key < sign_bit ? ~key : key ^ sign_bit;
  }
};

template <class Index>
__global__ void pack_composite_keys_kernel(const uint32_t* values, const Index* offsets,
                                           int64_t segment_count, int64_t item_count, SortKeyCodec codec,
                                           int64_t* keys) {
  for (int64_t item = get_grid_thread(); item < item_count; item += helper_stride)
    keys[item] = upper_bound(offsets + 1, segment_count, item) << 32 | codec.encode(values[item]);
}

__global__ void unpack_composite_keys_kernel(const int64_t* keys, int64_t item_count, SortKeyCodec codec,
                                             uint32_t* values) {
  for (int64_t item = get_grid_thread(); item < item_count; item += helper_stride)
    values[item] = codec.decode(static_cast<uint32_t>(keys[item]));
}

/// Its time depends on the segment count and not on the lengths. Packing and unpacking are not timed.
struct CompositeKeySort {
  struct Buffers {
    int64_t* keys;
    int64_t* sorted_keys;
  };

  static Buffers allocate_buffers(const Shape& shape, WorkspaceLayout& layout) {
    return {static_cast<int64_t*>(layout.allocate(Dtype::i64, shape.items)),
            static_cast<int64_t*>(layout.allocate(Dtype::i64, shape.items))};
  }

  static bool supports(const Shape& shape) {
    return is_basic_shape(shape) && size_of(shape.dtype) == 4 && fits_32_bits(shape.items) &&
           fits_32_bits(shape.segments) && !shape.indices;
  }

  static Status pack_keys(const Problem& problem, Workspace workspace) {
    const Shape& shape = problem.shape;
    WorkspaceLayout layout{workspace.data};
    return to_status(visit_index_type(shape.index, [&](auto index) {
      pack_composite_keys_kernel<<<helper_blocks, helper_threads>>>(
          static_cast<const uint32_t*>(problem.values), static_cast<const decltype(index)*>(problem.offsets),
          shape.segments, shape.items, SortKeyCodec(shape), allocate_buffers(shape, layout).keys);
      return cudaGetLastError();
    }));
  }

  static cudaError_t call(const Problem& problem, void* workspace, size_t& bytes, Stream stream) {
    const Shape& shape = problem.shape;
    WorkspaceLayout layout{workspace};
    const Buffers buffers = allocate_buffers(shape, layout);
    const int segment_bits = shape.segments > 1 ? get_significant_bits(shape.segments).end : 0;
    size_t temp_storage_bytes = workspace == nullptr ? 0 : bytes - layout.bytes;
    const cudaError_t error = cub::DeviceRadixSort::SortKeys(
        layout.allocate(Dtype::i32, 0), temp_storage_bytes, buffers.keys, buffers.sorted_keys,
        static_cast<int32_t>(shape.items), 0, 32 + segment_bits, stream);
    bytes = layout.bytes + temp_storage_bytes;
    return error;
  }

  static Status unpack_keys(const Problem& problem, Workspace workspace) {
    const Shape& shape = problem.shape;
    WorkspaceLayout layout{workspace.data};
    unpack_composite_keys_kernel<<<helper_blocks, helper_threads>>>(
        allocate_buffers(shape, layout).sorted_keys, shape.items, SortKeyCodec(shape),
        static_cast<uint32_t*>(problem.out_values));
    return to_status(cudaGetLastError());
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_segmented_sort_baselines() {
  Implementation composite = make_baseline<CompositeKeySort>(
      "segmented_sort", "cub_composite_keys", "DeviceRadixSort on precomputed (segment, value) keys");
  composite.prepare = CompositeKeySort::pack_keys;
  composite.finish = CompositeKeySort::unpack_keys;
  return {make_baseline<SegmentedSortKeys>("segmented_sort", "cub_segmented",
                                           "DeviceSegmentedSort::StableSortKeys"),
          composite,
          make_baseline<SingleSegmentSort>("segmented_sort", "cub_sort",
                                           "DeviceRadixSort, where there is one segment")};
}

}  // namespace segkit::harness
