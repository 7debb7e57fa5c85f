// CUB's reductions that take offsets, or no segments at all.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "baselines/calls.hpp"

namespace segkit::harness {
namespace {

/// Calls `visitor` with the reduction and with a zero of `integer`, which is i32 or i64.
template <class Visitor>
cudaError_t visit_types(const Shape& shape, Dtype integer, const Visitor& visitor) {
  return visit_value_type(shape.dtype, [&](auto value) {
    return visit_operator<decltype(value)>(shape.op, [&](auto reduction) {
      return visit_index_type(integer, [&](auto index) { return visitor(reduction, index); });
    });
  });
}

struct SegmentedReduce {
  static bool supports(const Shape& shape) {
    return is_basic_shape(shape) && fits_32_bits(shape.segments);  // One block per segment.
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    return visit_types(problem.shape, problem.shape.index, [&](auto reduction, auto index) {
      const auto* begins = static_cast<const decltype(index)*>(problem.offsets);
      const auto* ends = begins == nullptr ? nullptr : begins + 1;
      return cub::DeviceSegmentedReduce::Reduce(temp_storage, bytes, reduction.values(problem),
                                                reduction.results(problem), problem.shape.segments, begins,
                                                ends, reduction.combine, reduction.identity, stream);
    });
  }
};

#if CUB_VERSION >= 300100
/// The overload for segments of one length, which picks a thread, warp or block per segment by that length.
struct FixedLengthReduce {
  static bool supports(const Shape& shape) {
    return is_near_default_shape(with_i32_index(shape)) && shape.segments > 0 &&
           shape.items % shape.segments == 0;
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const Shape& shape = problem.shape;
    return visit_near_default_types(with_i32_index(shape), [&](auto reduction, auto) {
      return cub::DeviceSegmentedReduce::Reduce(
          temp_storage, bytes, reduction.values(problem), reduction.results(problem), shape.segments,
          static_cast<int>(shape.items / shape.segments), reduction.combine, reduction.identity, stream);
    });
  }
};
#endif

struct SingleSegmentReduce {
  static bool supports(const Shape& shape) { return is_basic_shape(shape) && shape.segments == 1; }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const Dtype count_type = fits_32_bits(problem.shape.items) ? Dtype::i32 : Dtype::i64;
    return visit_types(problem.shape, count_type, [&](auto reduction, auto count) {
      return cub::DeviceReduce::Reduce(
          temp_storage, bytes, reduction.values(problem), reduction.results(problem),
          static_cast<decltype(count)>(problem.shape.items), reduction.combine, reduction.identity, stream);
    });
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_reduce_baselines() {
  std::vector baselines{
      make_baseline<SegmentedReduce>("reduce", "cub_segmented", "DeviceSegmentedReduce on offsets"),
      make_baseline<SingleSegmentReduce>("reduce", "cub_reduce", "DeviceReduce, where there is one segment")};
#if CUB_VERSION >= 300100
  baselines.push_back(make_baseline<FixedLengthReduce>("reduce", "cub_fixed_length",
                                                       "DeviceSegmentedReduce, where all lengths are equal"));
  baselines.back().requires_equal_lengths = true;
#endif
  return baselines;
}

}  // namespace segkit::harness
