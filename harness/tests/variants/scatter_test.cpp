// Reductions by unsorted key, for small, medium and large key counts.
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

void for_each_scatter(const std::function<void(const Case&)>& body) {
  for_each_unsorted_operation([&](const Case& base_case) {
    if (has_axis(*base_case.operation, "deterministic")) body(base_case);
  });
}

/// All items of `test_case` must have key 0.
void check_sum_of_ones(VariantTester& tester, const Case& test_case) {
  Generator generator;
  Input input = generator.generate_input(test_case);
  auto ones = std::make_shared<Array>(Dtype::f32, test_case.size.items);
  std::fill_n(ones->data<float>(), ones->count(), 1.0F);
  std::ranges::find(input.arrays, &Problem::values, &InputArray::field)->array = ones;
  tester.load(*test_case.operation, input, "ones, " + format_options(test_case));
  for (const Implementation& implementation : tester.variants()) {
    INFO(tester.describe(implementation));
    tester.check(implementation);
    CHECK_EQ(*tester.results().data<float>(), static_cast<float>(test_case.size.items));
  }
}

}  // namespace

TEST_SUITE_BEGIN("scatter");

TEST_CASE("a hot key's sum neither stalls nor drifts") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t count :
         by_backend<std::vector<int64_t>>({4, 100'000}, {1, 4, 4096, 100'000, 1 << 24})) {
      // Summed sequentially in f32, even the smaller item count has fifty times the allowed error.
      Case test_case = with_keys(base_case, {count, one_key_exponent}, by_backend(50'000, 20'000'000));
      test_case.values = Values::tenth;
      for (const Case& flagged : with_and_without_deterministic(test_case)) tester.check_all(flagged);
      check_sum_of_ones(tester, test_case);
    }
  });
}

TEST_CASE("a sum stays within the bound where one block takes many items of many keys") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    tester.emulate({.multiprocessors = 1, .blocks_per_multiprocessor = 1});
    Case test_case = with_keys(base_case, {3000, 1}, by_backend(300'000, 1 << 27));
    test_case.values = Values::tenth;
    tester.check_all(test_case);
  });
}

TEST_CASE("keys that take several tables of narrow accumulators, evenly spread and skewed") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    tester.emulate({.multiprocessors = 2, .shared_bytes = size_t{64} * 1024});
    for (const double exponent : {0.0, 1.0}) {
      Case test_case =
          with_keys(base_case, {by_backend(20'000, 120'000), exponent}, by_backend(30'000, 1 << 24));
      tester.check_all(test_case);
      test_case.values = Values::special;
      for (const Dtype dtype : {Dtype::f32, Dtype::i32, Dtype::f64}) {
        test_case.dtype = dtype;
        tester.check_all(test_case);
      }
    }
  });
}

TEST_CASE("every reduction of floats and integers on many keys, with a fill") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t count : by_backend<std::vector<int64_t>>({70'000}, {3000, 70'000, 3'000'000})) {
      Case base = with_keys(base_case, {count, 1.2}, by_backend(2'000, 1'000'001));
      base.values = Values::special;
      for (Case test_case : with_every_op_and_type(base)) {
        if (test_case.dtype == Dtype::f64 || test_case.dtype == Dtype::i32) test_case.fill = int64_t{-3};
        test_case.options.deterministic = test_case.dtype == Dtype::f16;
        tester.check_all(test_case);
      }
    }
  });
}

TEST_CASE("far more keys than items, of which the hottest are in a part of the range") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    Case test_case = with_keys(base_case, {by_backend(140'000, 1 << 24), 1.2}, by_backend(30'000, 3'000'001));
    tester.check_all(test_case);
    test_case.op = Op::min;
    test_case.dtype = test_case.index = Dtype::i64;
    tester.check_all(test_case);
  });
}

TEST_CASE("many keys in order, from far apart to mostly equal") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    const int64_t count = by_backend(140'000, 3'000'000);
    for (const double exponent : {0.0, 1.0, 1.5}) {
      Case test_case =
          with_keys(base_case, {count, exponent}, by_backend(20'000, 12'000'001), Order::ascending);
      tester.check_all(test_case);
      test_case.op = Op::mean;
      test_case.dtype = Dtype::i32;
      test_case.values = Values::uniform;
      tester.check_all(test_case);
    }
  });
}

TEST_CASE("so few items that most keys have none, at the edge of where only their accumulators are cleared") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t items : {1, 300, 301}) {
      for (Case test_case : with_every_op_and_type(with_keys(base_case, {4800, 1}, items))) {
        test_case.options.columns = test_case.dtype == Dtype::f64 ? 3 : 1;
        if (items == 300 || test_case.op == Op::sum) tester.check_all(test_case);
      }
    }
  });
}

TEST_CASE("rows of several columns") {
  for_each_scatter([](const Case& base_case) {
    VariantTester tester;
    for (const int64_t columns : {2, 3, 16, 33, 100}) {
      for (const int64_t accumulators : {500, 150'000}) {
        Case test_case =
            with_keys(base_case, {accumulators / columns, 1}, by_backend(14'000, 2'000'000) / columns);
        test_case.options.columns = columns;
        tester.check_all(test_case);
        test_case.op = columns % 2 == 0 ? Op::argmin : Op::mean;
        test_case.dtype = columns % 2 == 0 ? Dtype::i64 : Dtype::bf16;
        test_case.shift = 1;
        test_case.options.deterministic = columns == 33;
        test_case.fill = int64_t{9};
        tester.check_all(test_case);
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
