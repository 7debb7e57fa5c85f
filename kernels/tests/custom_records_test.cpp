// Header-only operations on unsorted keys, with custom records, operators and load functors.
#include <doctest/doctest.h>

#include <algorithm>
#include <ostream>

#include "affine_maps.hpp"
#include "device_array.hpp"
#include "segkit/reduce_by_key/auto.hpp"
#include "segkit/scatter_reduce/auto.hpp"
#include "segkit/sort_by_key/auto.hpp"

namespace segkit::tests {
namespace {

constexpr int item_count = 15'000;
constexpr int num_keys = 700;

struct Compose {
  __device__ Map operator()(Map left, Map right) const { return left.compose(right); }
};

struct MakeMap {
  __device__ Map operator()(int64_t index) const { return Map::make_item(index); }
};

/// Every third key occurs.
struct MakeKey {
  __host__ __device__ int32_t operator()(int64_t index) const {
    return hash_index(~index) % num_keys / 3 * 3;
  }
};

struct Parity {
  __device__ int32_t operator()(int64_t index) const { return index % 2; }
};

template <class Generator>
auto generate_items(Generator generator) {
  std::vector<decltype(generator(0))> items;
  items.reserve(item_count);
  for (int i = 0; i < item_count; ++i) items.push_back(generator(i));
  return items;
}

std::vector<Map> compose_by_key() {
  std::vector<Map> maps(num_keys, Map::identity());
  for (int i = 0; i < item_count; ++i) maps[MakeKey()(i)] = maps[MakeKey()(i)].compose(Map::make_item(i));
  return maps;
}

Status launch_and_synchronize(const auto& problem) {
  const DeviceArray<char> workspace(workspace_bytes(problem));
  SEGKIT_TRY(launch(problem, {workspace.data(), workspace.bytes()}));
  return backend().synchronize(nullptr);
}

}  // namespace

TEST_SUITE_BEGIN("custom_records");

TEST_CASE("sort_by_key orders unsigned keys as unsigned, and permutes struct values") {
  const auto get_key = [](int i) { return hash_index(i % 5000); };
  const DeviceArray<uint32_t> keys(generate_items(get_key));
  const DeviceArray<CanaryMap> values(generate_items(CanaryMap::make_item));
  DeviceArray<uint32_t> out_keys(item_count);
  DeviceArray<CanaryMap> out_values(item_count);
  require(launch_and_synchronize(
      SortByKey{keys.data(), values.data(), item_count, out_keys.data(), out_values.data()}));

  std::vector<int> order = generate_items([](int i) { return i; });
  std::ranges::sort(order, {}, [&](int i) { return std::pair(get_key(i), i); });
  CHECK(out_keys.read() == generate_items([&](int i) { return get_key(order[i]); }));
  CHECK(out_values.read() == generate_items([&](int i) { return CanaryMap::make_item(order[i]); }));
}

TEST_CASE("scatter_reduce applies a custom operator left to right") {
  const DeviceArray<int32_t> keys(generate_items(MakeKey()));
  DeviceArray<Map> results(num_keys);
  require(launch_and_synchronize(ScatterReduce{Fold{Compose(), Map::identity()}, keys.data(), MakeMap(),
                                               item_count, num_keys, results.data()}));
  CHECK(results.read() == compose_by_key());
}

TEST_CASE("scatter_reduce sums the values of a load functor") {
  const DeviceArray<int32_t> keys(generate_items(MakeKey()));
  DeviceArray<int64_t> results(num_keys);
  require(launch_and_synchronize(
      ScatterReduce{Sum<int32_t>(), keys.data(), Parity(), item_count, num_keys, results.data()}));

  std::vector<int64_t> odd_index_counts(num_keys);
  for (int i = 1; i < item_count; i += 2) ++odd_index_counts[MakeKey()(i)];
  CHECK(results.read() == odd_index_counts);
}

TEST_CASE("reduce_by_key sorts keys and values from load functors, and preserves the order within a key") {
  DeviceArray<int32_t> keys(item_count);
  DeviceArray<Map> results(item_count);
  DeviceArray<int64_t> count(1);
  ReduceByKey problem{Fold{Compose(), Map::identity()},
                      MakeKey(),
                      MakeMap(),
                      item_count,
                      keys.data(),
                      results.data(),
                      count.data()};
  problem.sort = true;
  require(launch_and_synchronize(problem));

  const std::vector<Map> expected = compose_by_key();
  REQUIRE_EQ(count.read()[0], ceil_div(num_keys, 3));
  const std::vector<int32_t>& actual_keys = keys.read();
  const std::vector<Map>& actual_results = results.read();
  for (int run = 0; run < ceil_div(num_keys, 3); ++run) {
    CHECK_EQ(actual_keys[run], 3 * run);
    CHECK(actual_results[run] == expected[3 * run]);
  }
}

TEST_SUITE_END();

}  // namespace segkit::tests
