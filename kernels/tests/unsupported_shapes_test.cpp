// Header-only `launch` rejects a shape that the variant does not support. The variants of `scan`,
// `scan_by_key`, `unique_pairs` and `group_by_key` support every shape, so they have no case here.
#include <doctest/doctest.h>

#include <ostream>

#include "device_array.hpp"
#include "segkit/reduce_by_key/auto.hpp"
#include "segkit/reduce_by_key/decoupled_lookback.hpp"
#include "segkit/reduce_by_key/deferred_lookback.hpp"
#include "segkit/reduce_by_key/separate_kernels.hpp"
#include "segkit/reduce_by_key/sort_first.hpp"
#include "segkit/segmented_sort/all_pairs.hpp"
#include "segkit/sort_by_key/all_pairs.hpp"
#include "segkit/sort_by_key/count_scan_scatter.hpp"

namespace segkit::tests {
namespace {

/// The maximum item count of `sort_by_key`'s `all_pairs`.
constexpr int max_all_pairs_items = 16'384;

template <class V>
Status launch_variant(const auto& problem) {
  const DeviceArray<char> workspace(workspace_bytes<V>(problem));
  SEGKIT_TRY(launch<V>(problem, {workspace.data(), workspace.bytes()}));
  return backend().synchronize(nullptr);
}

template <class V>
void check_unsupported(const auto& problem) {
  INFO(V::info.name);
  const Status status = launch_variant<V>(problem);
  CHECK_EQ(status.code, Status::Code::unsupported);
  CHECK_EQ(status.message, make_unsupported(V::info.name, problem.shape()).message);
}

/// Zeroed input and output arrays of `item_count` elements.
struct Arrays {
  size_t item_count;
  DeviceArray<int32_t> keys = DeviceArray<int32_t>(item_count);
  DeviceArray<float> values = DeviceArray<float>(item_count);
  DeviceArray<int32_t> out_keys = DeviceArray<int32_t>(item_count);
  DeviceArray<float> out_values = DeviceArray<float>(item_count);
  DeviceArray<int64_t> run_count = DeviceArray<int64_t>(1);

  auto make_sort_by_key() const {
    return SortByKey(keys.data(), values.data(), keys.size(), out_keys.data(), out_values.data());
  }

  template <class Reducer>
  auto make_reduce_by_key(Reducer reducer) const {
    return ReduceByKey(reducer, keys.data(), values.data(), keys.size(), out_keys.data(), out_values.data(),
                       run_count.data());
  }
};

}  // namespace

TEST_SUITE_BEGIN("unsupported_shapes");

TEST_CASE("sort_by_key's all_pairs rejects too many items, and reports the item count") {
  const Arrays arrays{max_all_pairs_items + 1};
  check_unsupported<ops::sort_by_key::AllPairs>(arrays.make_sort_by_key());
  CHECK(
      launch_variant<ops::sort_by_key::AllPairs>(arrays.make_sort_by_key()).message.ends_with("16385 items"));
}

TEST_CASE("segmented_sort's all_pairs rejects too many items") {
  const Arrays arrays{4 * ops::segmented_sort::AllPairs::max_auto_items + 1};
  const DeviceArray<int64_t> offsets{0, arrays.values.size()};
  check_unsupported<ops::segmented_sort::AllPairs>(
      SegmentedSort(arrays.values.data(), arrays.values.size(), offsets.data(), 1, arrays.out_values.data()));
}

TEST_CASE("count_scan_scatter rejects indices") {
  const Arrays arrays{10};
  const DeviceArray<int64_t> indices(arrays.item_count);
  auto problem = arrays.make_sort_by_key();
  CHECK_EQ(launch_variant<ops::sort_by_key::CountScanScatter>(problem).message, "");
  problem.indices = indices.data();
  check_unsupported<ops::sort_by_key::CountScanScatter>(problem);
}

TEST_CASE("sort_first requires sort, and the scan-based variants of reduce_by_key reject it") {
  using namespace ops::reduce_by_key;
  const Arrays arrays{10};
  auto problem = arrays.make_reduce_by_key(Sum<float>{});
  check_unsupported<SortFirst>(problem);
  problem.sort = true;
  check_unsupported<SeparateKernels>(problem);
  check_unsupported<DecoupledLookback>(problem);
  check_unsupported<DeferredLookback>(problem);
}

TEST_CASE("reduce_by_key's decoupled_lookback rejects the mean") {
  const Arrays arrays{10};
  check_unsupported<ops::reduce_by_key::DecoupledLookback>(arrays.make_reduce_by_key(Mean<float>{}));
}

TEST_SUITE_END();

}  // namespace segkit::tests
