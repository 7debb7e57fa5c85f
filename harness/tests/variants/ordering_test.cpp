// Sorting and grouping. Values are distinct and the permutation is checked, so every test covers stability
// too.
#include <cstring>

#include "core/error.hpp"
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

Case make_ordering_case(std::string_view operation, Keys keys, int64_t items) {
  return with_keys({.operation = &get_operation(operation), .options = {.indices = true}}, keys, items);
}

/// Runs the loaded grouping on records of `size` bytes that lie `shift` bytes past an aligned address.
void check_raw_records(VariantTester& tester, size_t size, size_t shift) {
  const Backend& backend = get_platform().backend;
  const Array& order = tester.checker().expected()[2].values;
  Random random(size, Random::Purpose::values);
  std::vector<uint8_t> records(order.count() * size);
  std::ranges::generate(records, [&] { return static_cast<uint8_t>(random.bits()); });
  std::vector<uint8_t> expected(records.size());
  for (int64_t i = 0; i < order.count(); ++i)
    std::memcpy(&expected[i * size], &records[order.integer(i) * size], size);

  DeviceMemory input(backend);
  input.resize(shift + records.size());
  require(backend.copy(input.data() + shift, records.data(), records.size()));
  GuardedMemory output(backend);
  GuardedMemory workspace(backend);
  for (const Implementation& implementation : tester.variants()) {
    INFO(tester.describe(implementation), ", records of ", size, " bytes, shifted by ", shift);
    tester.device_case().prepare_launch(implementation);
    Problem problem = tester.device_case().problem();
    problem.shape.record_bytes = static_cast<int64_t>(size);
    problem.shape.indices = shift % 2 == 1;
    if (!implementation.variant.supports(problem.shape)) {
      CHECK(implementation.variant.info.name != "auto");
      continue;
    }
    output.reset_guards(records.size(), shift, poison_byte);
    workspace.reset_guards(implementation.variant.workspace_bytes(problem.shape), 0, poison_byte);
    problem.values = input.data() + shift;
    problem.out_values = output.data();
    REQUIRE_EQ(implementation.variant.launch(problem, {workspace.data(), workspace.bytes()}, nullptr).message,
               "");

    std::vector<uint8_t> grouped(records.size());
    require(backend.copy(grouped.data(), output.data(), grouped.size()));
    CHECK(grouped == expected);
    CHECK_EQ(output.find_guard_overwrite(), "");
    CHECK_EQ(workspace.find_guard_overwrite(), "");
    CHECK_EQ(tester.device_case().is_untouched_from(2, 0), !problem.shape.indices);
  }
}

}  // namespace

TEST_SUITE_BEGIN("ordering");

TEST_CASE("keys over their full range, at its limits, and alike in their lower half") {
  VariantTester tester;
  for (const int width : {32, 64}) {
    const auto check = [&](Keys keys, RunKeys kind) {
      for (const bool reduces : {false, true}) {
        Case test_case =
            make_ordering_case(reduces ? "reduce_by_key" : "sort_by_key", keys, by_backend(7'000, 3'000'001));
        test_case.index = width == 32 ? Dtype::i32 : Dtype::i64;
        test_case.keys = kind;
        test_case.options.sort = reduces;
        test_case.options.indices = !reduces;
        test_case.op = reduces ? Op::argmax : Op::sum;
        tester.check_all(test_case);
      }
    };
    check({.signed_bits = width}, RunKeys::numbers);
    check({50}, RunKeys::recurring);
    check({.signed_bits = 12}, RunKeys::high_bits);
  }
}

TEST_CASE("only the bits that are asked for count, and the top one is the sign") {
  VariantTester tester;
  const auto check = [&](Dtype index, std::initializer_list<BitRange> ranges) {
    Case test_case = make_ordering_case("sort_by_key", {.signed_bits = 8 * static_cast<int>(size_of(index))},
                                        by_backend(2'500, 1'000'001));
    test_case.index = index;
    for (const BitRange bits : ranges) {
      test_case.options.bits = bits;
      test_case.options.indices = !test_case.options.indices;
      tester.check_all(test_case);
    }
  };
  check(Dtype::i32, {{0, 0},
                     {7, 7},
                     {32, 32},
                     {0, 1},
                     {31, 32},
                     {30, 31},
                     {0, 8},
                     {3, 12},
                     {3, 13},
                     {15, 32},
                     {4, 23},
                     {0, 31},
                     {0, 32}});
  check(Dtype::i64, {{64, 64}, {63, 64}, {31, 32}, {0, 32}, {28, 37}, {41, 64}, {1, 63}});
}

TEST_CASE("a bit range that is backwards, or outside the key, is rejected") {
  VariantTester tester;
  tester.load(make_ordering_case("sort_by_key", {10}, 100));
  for (const BitRange bits : {BitRange{-1, 4}, {5, 4}, {0, 33}, {33, 33}}) {
    tester.check_rejected([&](Problem& problem) { problem.shape.bits = bits; });
  }
  tester.check_rejected([](Problem& problem) { problem.out_keys = nullptr; });
  tester.check_rejected([](Problem& problem) { problem.out_indices = nullptr; });
}

TEST_CASE("records of several columns, after one, two and three passes") {
  VariantTester tester;
  for (const int64_t count : {100, 5'000, 300'000}) {
    Case test_case = make_ordering_case("group_by_key", {count, 1}, by_backend(6'200, 1'000'001));
    for (const int64_t columns : {1, 2, 3, 8, 25}) {
      if (count > 5'000 && columns > by_backend(3, 25)) break;
      test_case.options.columns = columns;
      test_case.options.indices = !test_case.options.indices;
      test_case.shift = test_case.options.indices ? 0 : 1;
      tester.check_all(test_case);
    }
  }
}

TEST_CASE("records of any size and alignment") {
  VariantTester tester;
  for (const int64_t count : {60, 5'000}) {
    tester.load(
        make_ordering_case("group_by_key", {count}, count == 60 ? 500 : by_backend(6'200, 1'000'001)));
    for (const size_t size : {1, 3, 4, 8, 12, 32, 96, 100}) {
      for (const size_t shift : {0, 1, 4}) check_raw_records(tester, size, shift);
    }
  }
}

TEST_CASE("a negative size of records, and more items than the offsets can count, are rejected") {
  VariantTester tester;
  tester.load(make_ordering_case("group_by_key", {10}, 100));
  tester.check_rejected([](Problem& problem) { problem.shape.record_bytes = -4; });
  tester.check_rejected([](Problem& problem) { problem.shape.items = int64_t{1} << 31; });
}

TEST_SUITE_END();

}  // namespace segkit::harness
