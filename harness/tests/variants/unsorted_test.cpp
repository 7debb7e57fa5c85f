// Tests for all operations on unsorted keys. On the emulator they replace the exhaustive tests, which would
// take too long.
#include "config/axes.hpp"
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

/// Returns the case with 32-bit and with 64-bit types, which have different tile sizes.
std::vector<Case> with_32_and_64_bit_types(Case test_case) {
  std::vector<Case> test_cases{test_case};
  test_case.dtype = test_case.index = Dtype::i64;
  test_case.options.indices = has_axis(*test_case.operation, "indices");
  test_cases.push_back(test_case);
  return test_cases;
}

/// The maximum workspace of `auto`, in bytes.
double get_workspace_limit(const Case& test_case, int64_t num_keys) {
  const auto items = static_cast<double>(test_case.size.items);
  const auto row =
      static_cast<double>(size_of(test_case.index) + (test_case.options.columns * size_of(test_case.dtype)));
  constexpr double mebibyte = 1 << 20;
  if (has_axis(*test_case.operation, "deterministic")) {
    return ((test_case.options.deterministic ? 2.2 : 1.2) * items * row) +
           (16 * static_cast<double>(num_keys * test_case.options.columns)) + (8 * mebibyte);
  }
  const bool needs_permutation =
      test_case.options.indices || test_case.options.columns > 1 || is_half(test_case.dtype);
  return (1.15 * items * (row + (needs_permutation ? 8 : 0))) + mebibyte;
}

void check_workspace(Case test_case) {
  const Variant& variant = *get_platform().backend.find(test_case.operation->name());
  for (const int64_t items : {1000, 1 << 22, 1 << 30}) {
    test_case.size.items = items;
    for (const int64_t num_keys : {4, 4096, 100'000, 1 << 24}) {
      Shape shape = test_case.make_shape(0);
      shape.num_keys = test_case.operation->descriptor->takes_num_keys() ? num_keys : 0;
      INFO(format_options(test_case), ", with ", num_keys, " keys");
      CHECK_LE(static_cast<double>(variant.workspace_bytes(shape)), get_workspace_limit(test_case, num_keys));
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("unsorted");

TEST_CASE("numbers of items around the edges of tiles") {
  for_each_unsorted_operation([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t items : {0, 1, 2, 33, 6'144, 6'145})
      tester.check_all(with_keys(base_case, {700}, items));
    std::vector<Case> test_cases = with_32_and_64_bit_types(base_case);
    test_cases.emplace_back(base_case).dtype = Dtype::f64;
    constexpr int64_t edge = 12'288;  // A multiple of the tiles of all three.
    for (const Case& test_case : test_cases) {
      for (const int64_t items : {edge - 1, edge, edge + 1})
        tester.check_all(with_keys(test_case, {700}, items));
    }
  });
}

TEST_CASE("every size of tile that the number of items leads to, with every width of key and value") {
  for_each_unsorted_operation([](Case test_case) {
    VariantTester tester;
    tester.emulate({.multiprocessors = 1});
    for (const Dtype index : {Dtype::i32, Dtype::i64}) {
      for (const Dtype dtype : {Dtype::f32, Dtype::f64}) {
        test_case.index = index;
        test_case.dtype = dtype;
        for (const int64_t items_per_sm : {10'000, 14'000, by_backend(26'000, 80'000)})
          tester.check_all(with_keys(test_case, {100'000}, items_per_sm * by_backend(1, 132)));
      }
    }
  });
}

TEST_CASE("skews over many tiles, on small and large devices") {
  constexpr size_t kibibyte = 1024;
  const std::array<Emulator::Settings, 3> devices{{{.schedule_seed = 2, .multiprocessors = 1},
                                                   {.schedule_seed = 3, .multiprocessors = 40},
                                                   {.schedule_seed = 4, .shared_bytes = 64 * kibibyte}}};
  for_each_unsorted_operation([&](const Case& base_case) {
    VariantTester tester;
    size_t device_index = 0;
    for (const int64_t count : by_backend<std::vector<int64_t>>({100'000}, {5, 3000, 100'000, 5'000'000})) {
      const auto check = [&](Keys keys, Order order) {
        tester.emulate(devices[device_index++ % devices.size()]);
        tester.check_all(with_keys(base_case, keys, by_backend(25'001, 5'000'001), order));
      };
      check({count, one_key_exponent}, Order::drawn);
      check({count, 1.5, 7}, Order::drawn);
      check({count}, Order::ascending);
      check({count, 1}, Order::descending);
    }
  });
}

TEST_CASE("every reduction and type, on NaN, infinities, both zeros and both signs") {
  for_each_unsorted_operation([](const Case& base_case) {
    VariantTester tester;
    Case base = with_keys(base_case, {90, 1}, by_backend(900, 100'000));
    for (const Values values : {Values::special, Values::zeros, Values::mixed}) {
      base.values = values;
      base.index = values == Values::zeros ? Dtype::i64 : Dtype::i32;
      for (const Case& test_case : with_every_op_and_type(base)) {
        if (values == Values::special || by_backend(test_case.dtype == Dtype::f32, true))
          tester.check_all(test_case);
      }
      if (base_case.options.sort) break;  // The reductions after the sort have their own tests.
    }
  });
}

TEST_CASE("arrays misaligned together, and each on its own") {
  for_each_unsorted_operation([](const Case& base_case) {
    VariantTester tester;
    for (Case test_case :
         with_32_and_64_bit_types(with_keys(base_case, {700}, by_backend(6'500, 1'000'001)))) {
      for (test_case.shift = 1; test_case.shift * size_of(test_case.dtype) < 16; ++test_case.shift)
        tester.check_all(test_case);
      test_case.shift = 1;
      const size_t arrays = 2 + test_case.operation->list_outputs(test_case.make_shape(0)).size();
      for (size_t array = 0; array < arrays; ++array)
        tester.check_all(test_case, {}, {.shifted = 1U << array});
    }
  });
}

TEST_CASE("the same bits on every run, if the variant or the call is deterministic") {
  for_each_unsorted_operation([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t count : {7, 100'000}) {
      for (Case test_case :
           with_and_without_deterministic(with_keys(base_case, {count, 1}, by_backend(13'000, 4'000'000)))) {
        test_case.values = Values::mixed;
        tester.load(test_case);
        for (const Implementation& implementation : tester.variants()) {
          INFO(tester.describe(implementation));
          const Info& info = implementation.variant.info;
          CHECK((!test_case.options.deterministic || info.reproducible || info.name == "auto"));
          if (!tester.device_case().is_deterministic()) continue;
          tester.check(implementation);
          CHECK_EQ(tester.checker().find_first_difference(tester.device_case(), by_backend(2, 20)), "");
        }
      }
    }
  });
}

TEST_CASE("auto's workspace stays within its limit") {
  for_each_unsorted_operation([](const Case& base_case) {
    if (base_case.options.sort) return;  // It has no stated limit.
    for (const Case& flags : with_and_without_deterministic(base_case)) {
      for (const Case& types : with_32_and_64_bit_types(flags)) {
        for (Case test_case : with_every_op_and_type(types)) {
          check_workspace(test_case);
          test_case.options.columns = 25;
          if (find_rejected_axis(test_case) == nullptr) check_workspace(test_case);
        }
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
