// CUB's unique over zipped keys and values. `UniqueByKey` would not compare the values.
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_select.cuh>

#include "baselines/calls.hpp"

namespace segkit::harness {
namespace {

/// Calls `visitor` with zip iterators over the input pairs and the output pairs.
template <class Key, class Value, class Visitor>
cudaError_t visit_zipped_pairs(const Problem& problem, const Visitor& visitor) {
  return visitor(thrust::make_zip_iterator(static_cast<const Key*>(problem.keys),
                                           static_cast<const Value*>(problem.values)),
                 thrust::make_zip_iterator(static_cast<Key*>(problem.out_keys),
                                           static_cast<Value*>(problem.out_values)));
}

struct Unique {
  static bool supports(const Shape& shape) { return is_near_default_shape(shape); }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    return visit_near_default_types(problem.shape, [&](auto reduction, auto key) {
      using Value = typename decltype(reduction)::Value;
      return visit_zipped_pairs<decltype(key), Value>(problem, [&](auto input, auto output) {
        return cub::DeviceSelect::Unique(temp_storage, bytes, input, output, problem.out_count,
                                         problem.shape.items, stream);
      });
    });
  }
};

/// CUB's tunings apply to primitive types only, so zipped pairs get its fallback tile. This is the tile that
/// it uses for 8-byte primitives on sm_90.
struct TunedSelectPolicy : cub::ChainedPolicy<500, TunedSelectPolicy, TunedSelectPolicy> {
  using MaxPolicy = TunedSelectPolicy;
  using SelectIfPolicyT =
      cub::AgentSelectIfPolicy<384, 11, cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::LOAD_DEFAULT,
                               cub::BLOCK_SCAN_WARP_SCANS, cub::detail::fixed_delay_constructor_t<380, 1140>>;
};

struct TunedUnique {
  static bool supports(const Shape& shape) {
    return is_near_default_shape(shape) && size_of(shape.index) + size_of(shape.dtype) == 8;
  }

  static cudaError_t call(const Problem& problem, void* temp_storage, size_t& bytes, Stream stream) {
    const auto dispatch = [&]<class Input, class Output>(Input input, Output output) {
      using Dispatch =
          cub::DispatchSelectIf<Input, cub::NullType*, Output, int64_t*, cub::NullType, cuda::std::equal_to<>,
                                int64_t, cub::SelectImpl::Select, TunedSelectPolicy>;
      return Dispatch::Dispatch(temp_storage, bytes, input, nullptr, output, problem.out_count, {}, {},
                                problem.shape.items, stream);
    };
    return problem.shape.dtype == Dtype::f32 ? visit_zipped_pairs<int32_t, float>(problem, dispatch)
                                             : visit_zipped_pairs<int32_t, int32_t>(problem, dispatch);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_unique_pairs_baselines() {
  return {make_baseline<Unique>("unique_pairs", "cub_unique", "DeviceSelect::Unique over zipped arrays"),
          make_baseline<TunedUnique>("unique_pairs", "cub_unique_tuned",
                                     "The same with CUB's tile for 8-byte items")};
}

}  // namespace segkit::harness
