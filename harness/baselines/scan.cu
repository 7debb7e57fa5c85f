// CUB's scans. The scan by key is the baseline of `scan_by_key` and, on segment ids, of `scan`. Only CCCL
// releases newer than CUDA 13.0's have a scan that takes offsets.
#include <cub/device/device_scan.cuh>
#if __has_include(<cub/device/device_segmented_scan.cuh>)
#include <cub/device/device_segmented_scan.cuh>
#define SEGKIT_HAS_CUB_SEGMENTED_SCAN
#endif

#include "baselines/segment_ids.hpp"

namespace segkit::harness {
namespace {

struct ScanByKey {
  static bool supports(const Shape& shape) { return is_near_default_shape(shape); }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const auto items = static_cast<int32_t>(problem.shape.items);
    return visit_near_default_types(problem.shape, [&](auto reduction, auto key) {
      const auto* keys = static_cast<const decltype(key)*>(problem.keys);
      if (problem.shape.exclusive) {
        return cub::DeviceScan::ExclusiveScanByKey(
            temp_storage, bytes, keys, reduction.values(problem), reduction.results(problem),
            reduction.combine, reduction.identity, items, cuda::std::equal_to<>{}, stream);
      }
      return cub::DeviceScan::InclusiveScanByKey(temp_storage, bytes, keys, reduction.values(problem),
                                                 reduction.results(problem), reduction.combine, items,
                                                 cuda::std::equal_to<>{}, stream);
    });
  }
};

struct SingleSegmentScan {
  static bool supports(const Shape& shape) {
    return is_near_default_shape(with_i32_index(shape)) && shape.segments == 1;
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const auto items = static_cast<int32_t>(problem.shape.items);
    return visit_near_default_types(with_i32_index(problem.shape), [&](auto reduction, auto) {
      if (problem.shape.exclusive) {
        return cub::DeviceScan::ExclusiveScan(temp_storage, bytes, reduction.values(problem),
                                              reduction.results(problem), reduction.combine,
                                              reduction.identity, items, stream);
      }
      return cub::DeviceScan::InclusiveScan(temp_storage, bytes, reduction.values(problem),
                                            reduction.results(problem), reduction.combine, items, stream);
    });
  }
};

#ifdef SEGKIT_HAS_CUB_SEGMENTED_SCAN
struct SegmentedScan {
  static bool supports(const Shape& shape) {
    return is_near_default_shape(shape) && fits_32_bits(shape.segments);
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    return visit_near_default_types(problem.shape, [&](auto reduction, auto index) {
      const auto* begins = static_cast<const decltype(index)*>(problem.offsets);
      const auto* ends = begins == nullptr ? nullptr : begins + 1;
      if (problem.shape.exclusive) {
        return cub::DeviceSegmentedScan::ExclusiveSegmentedScan(
            temp_storage, bytes, reduction.values(problem), reduction.results(problem), begins, ends,
            problem.shape.segments, reduction.combine, reduction.identity, stream);
      }
      return cub::DeviceSegmentedScan::InclusiveSegmentedScan(
          temp_storage, bytes, reduction.values(problem), reduction.results(problem), begins, ends,
          problem.shape.segments, reduction.combine, stream);
    });
  }
};
#endif

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_scan_baselines() {
  return {make_segment_id_baseline<ScanByKey>("scan", "DeviceScan by key, on precomputed segment ids"),
#ifdef SEGKIT_HAS_CUB_SEGMENTED_SCAN
          make_baseline<SegmentedScan>("scan", "cub_segmented", "DeviceSegmentedScan on offsets"),
#endif
          make_baseline<SingleSegmentScan>("scan", "cub_scan", "DeviceScan, where there is one segment"),
          make_baseline<ScanByKey>("scan_by_key", "cub_by_key", "DeviceScan by key")};
}

}  // namespace segkit::harness
