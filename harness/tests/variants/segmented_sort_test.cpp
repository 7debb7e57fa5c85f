// Sorting within segments. A sort may have a separate path for each power of two of the length, so these
// tests cover them all.
#include "core/dtype.hpp"
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

constexpr std::array sorted_types{Dtype::f32, Dtype::f64, Dtype::i32, Dtype::i64};

const Operation& get_sort_operation() { return get_operation("segmented_sort"); }

/// Has a length for each sorting scope: thread, warp, block and several blocks.
Case make_mixed_length_case() {
  return make_case(get_sort_operation(), {{2, 0},
                                          {20, 1},
                                          {20, 2},
                                          {20, 7},
                                          {5, 16},
                                          {3, 0},
                                          {3, 31},
                                          {2, 100},
                                          {1, 300},
                                          {1, 1100},
                                          {1, 3000},
                                          {1, by_backend(9'001, 70'001)},
                                          {1, 0},
                                          {3, 5}});
}

/// Any eight consecutive `number`s cover each type with and without indices, both directions and both offset
/// types. Cases with indices have many ties, to test stability.
Case configure(Case test_case, int number) {
  test_case.dtype = sorted_types.at(number % 4);
  test_case.options.indices = (number + (number / 4)) % 2 == 0;
  test_case.values = test_case.options.indices ? Values::special : Values::mixed;
  test_case.options.descending = number % 3 == 1;
  test_case.index = number % 5 < 3 ? Dtype::i32 : Dtype::i64;
  return test_case;
}

/// The bit patterns that a sort is most likely to change or to treat as padding. For floats: the zeros, the
/// infinities, the smallest subnormals, and quiet and signaling NaNs with several payloads. For integers: the
/// limits and adjacent values.
template <class T>
std::shared_ptr<const Array> make_special_values(int64_t count) {
  using Bits = decltype(to_bits(T{}));
  constexpr Bits sign = Bits{1} << ((8 * sizeof(T)) - 1);
  const Bits infinity = to_bits(std::numeric_limits<T>::infinity());
  const Bits nan = to_bits(std::numeric_limits<T>::quiet_NaN());
  const std::array<Bits, 8> magnitudes{0, 1, infinity, infinity + 1, nan, nan + 77, sign - 2, sign - 1};

  auto values = std::make_shared<Array>(*dtype_of<T>(), count);
  Random random(1, Random::Purpose::values);
  for (Bits& bits : std::span(values->template data<Bits>(), count))
    bits = magnitudes[random.below(magnitudes.size())] | (random.below(2) == 0 ? sign : 0);
  return values;
}

template <class T>
void check_special_values(VariantTester& tester, Case test_case) {
  test_case.dtype = *dtype_of<T>();
  Generator generator;
  Input input = generator.generate_input(test_case);
  input.replace(&Problem::values, make_special_values<T>(test_case.size.items));
  tester.load(get_sort_operation(), input, format_options(test_case) + ", on special bit patterns");
  for (const Implementation& implementation : tester.variants()) tester.check(implementation);
}

}  // namespace

TEST_SUITE_BEGIN("segmented_sort");

TEST_CASE("lengths around every power of two") {
  VariantTester tester;
  for (int power = 1; power <= by_backend(15, 20); ++power) {
    const int64_t edge = int64_t{1} << power;
    // Short segments are repeated, so that they fill more than one warp or block.
    const int64_t count = std::max<int64_t>(1, by_backend(1024, 1 << 17) / edge);
    const Case test_case =
        make_case(get_sort_operation(), {{count, edge - 1}, {count, edge}, {count, edge + 1}});
    const int configurations = by_backend(edge <= 1024 ? 8 : 2, 24);
    for (int configuration = 0; configuration < configurations; ++configuration)
      tester.check_all(configure(test_case, (2 * power) + configuration));
  }
}

TEST_CASE("every length up to 130, side by side") {
  VariantTester tester;
  std::vector<Run> runs;
  for (int64_t length = 0; length <= 130; ++length) runs.push_back({1, length * 37 % 131});
  for (int configuration = 0; configuration < 8; ++configuration)
    tester.check_all(configure(make_case(get_sort_operation(), runs), configuration));
}

TEST_CASE("huge segments side by side, and among short and empty ones") {
  VariantTester tester;
  const int64_t huge = by_backend(33'000, 1'000'000);
  const Case test_case = make_case(
      get_sort_operation(),
      {{2, huge + 1}, {300, 0}, {1, 2 * huge}, {40, 3}, {1, 5000}, {1, 0}, {1, 1}, {1, huge + 6'000}});
  for (int configuration = 0; configuration < by_backend(2, 8); ++configuration) {
    tester.emulate({.schedule_seed = 5U + configuration, .multiprocessors = configuration == 0 ? 40 : 1});
    tester.check_all(configure(test_case, configuration));
  }
}

TEST_CASE("zeros, NaNs and the limits keep their order and their bits, in both directions") {
  VariantTester tester;
  Case test_case = make_mixed_length_case();
  for (const bool descending : {false, true}) {
    for (const bool indices : {false, true}) {
      test_case.options.descending = descending;
      test_case.options.indices = indices;
      check_special_values<float>(tester, test_case);
      check_special_values<double>(tester, test_case);
      check_special_values<int32_t>(tester, test_case);
      check_special_values<int64_t>(tester, test_case);
    }
  }
}

TEST_CASE("equal values stay where they are") {
  VariantTester tester;
  Case test_case = make_mixed_length_case();
  test_case.options.indices = true;
  for (const Values values : {Values::tenth, Values::zeros}) {
    test_case.values = values;
    test_case.options.descending = values == Values::zeros;
    tester.check_all(test_case);
  }
}

TEST_CASE("items outside the offsets pass through, with their own indices") {
  VariantTester tester;
  int configuration = 0;
  for (const int64_t margin : {1, 1023, 9001}) {
    for (Case test_case :
         {make_case(get_sort_operation(), {{5, 0}}), make_case(get_sort_operation(), {{1, 1}}),
          make_case(get_sort_operation(), {{1, 700}, {9, 3}, {1, 40}})}) {
      test_case.margin = margin;
      test_case.size.items += 2 * margin;
      tester.check_all(configure(test_case, configuration++));
    }
  }
}

TEST_CASE("arrays aligned to their element and no more, together and each on its own") {
  VariantTester tester;
  int configuration = 0;
  for (const unsigned shifted : {~0U, 1U, 2U, 4U, 8U}) {
    Case test_case = configure(make_mixed_length_case(), configuration++);
    test_case.options.indices = test_case.options.indices || shifted == 8;
    test_case.shift = configuration % 2 == 0 ? 3 : 1;
    tester.check_all(test_case, {}, {.shifted = shifted});
  }
}

TEST_CASE("missing indices, half types and several columns are rejected") {
  VariantTester tester;
  tester.load(configure(make_case(get_sort_operation(), {{10, 10}}), 0));
  tester.check_rejected([](Problem& problem) { problem.out_indices = nullptr; });
  tester.check_rejected([](Problem& problem) { problem.shape.dtype = Dtype::f16; });
  tester.check_rejected([](Problem& problem) { problem.shape.columns = 2; });
}

TEST_CASE("auto asks for at most 1.15 times the input and the permutation, and 4 MiB") {
  const Variant& variant = *get_platform().backend.find("segmented_sort");
  for (int configuration = 0; configuration < 8; ++configuration) {
    Case test_case = configure({.operation = &get_sort_operation()}, configuration);
    for (int power = 0; power <= 33; power += 3) {
      const int64_t items = test_case.size.items = int64_t{1} << power;
      test_case.index = power > 30 ? Dtype::i64 : Dtype::i32;
      for (const int64_t segments : {int64_t{1}, (items >> 15U) + 1, (items >> 11U) + 1, items / 2, items}) {
        const size_t bytes = (items * (size_of(test_case.dtype) + (test_case.options.indices ? 8 : 0))) +
                             (segments * size_of(test_case.index));
        INFO(format_options(test_case), " in ", pluralize(segments, "segment"));
        CHECK_LE(variant.workspace_bytes(test_case.make_shape(segments)), (bytes / 100 * 115) + (4U << 20U));
      }
    }
  }
}

TEST_SUITE_END();

}  // namespace segkit::harness
