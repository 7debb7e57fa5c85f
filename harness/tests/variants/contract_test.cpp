// The rules of the contract with explicit expected results, which also test the reference.
#include <cstring>
#include <map>

#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

struct Example {
  std::string_view rule;
  std::string_view op;  ///< Such as "max" or "exclusive sum".
  std::string_view dtype;
  std::string_view values;
  std::vector<int64_t> offsets_or_keys;
  std::string_view results;
  std::string_view second_output = {};  ///< Keys, offsets, or the indices of segmented_sort.
  std::string_view more_members = {};   ///< Of an `eval` case.
  std::string_view indices = {};
};

const std::vector<Example> reduce_examples{
    {"each segment has its own maximum", "max", "i32", "5 9 -2 -7 -3 0 11 4", {0, 2, 5, 6, 8}, "9 -2 0 11"},
    {"segments are written though there are no items", "sum", "f64", "", {0, 0, 0}, "0 0"},
    {"items outside the offsets are ignored", "sum", "i64", "900 900 1 20 300 900", {2, 4, 5}, "21 300"},
    {"sums of i32 are i64",
     "sum",
     "i32",
     "2147483647 2147483647 2 -2147483648 -1",
     {0, 3, 5},
     "4294967296 -2147483649"},
    {"sums of i64 wrap", "sum", "i64", "9223372036854775807 2", {0, 2}, "-9223372036854775807"},
    {"means of integers do not",
     "mean",
     "i64",
     "9223372036854775807 9223372036854775807 1 2",
     {0, 2, 4, 4},
     "9223372036854775808 1.5 nan"},
    {"huge and infinite sums stay in their segments",
     "sum",
     "f32",
     "3e30 1 1 -inf 4 0.5",
     {0, 1, 3, 4, 6},
     "3e+30 2 -inf 4.5"},
    {"opposite infinities give NaN", "sum", "f64", "inf 1 -inf 6", {0, 3, 4}, "nan 6"},
    {"half types are summed as f32", "sum", "f16", "60000 60000 2048 1", {0, 2, 4}, "120000 2049"},
    {"a mean is divided before it is narrowed", "mean", "f32", "3e38 3e38 2e-38", {0, 2, 3}, "3e+38 2e-38"},
    {"bf16 too", "mean", "bf16", "256 1", {0, 2, 2}, "128.5 nan"},
    {"the identity of min is infinity", "min", "f32", "inf 2 inf", {0, 1, 1, 3}, "inf inf 2"},
    {"the identity of max is minus infinity", "max", "f64", "-inf -inf", {0, 0, 2}, "-inf -inf"},
    {"integers have their limits as identities", "min", "i32", "8", {0, 0, 1}, "2147483647 8"},
    {"NaN wins first, last and in between",
     "max",
     "f32",
     "nan 1 inf nan 2 7 nan 5",
     {0, 2, 5, 7, 8},
     "nan nan nan 5"},
    {"NaN wins in min too", "min", "f64", "-inf nan nan -1", {0, 2, 4}, "nan nan"},
    {"min ranks -0 below 0", "min", "f32", "0 -0.0 -0.0 0 0", {0, 2, 4, 5}, "-0.0 -0.0 0"},
    {"max ranks 0 above -0", "max", "f32", "0 -0.0 -0.0 0 -0.0", {0, 2, 4, 5}, "0 0 -0.0"},
    {"indices count from the start, and are -1 for none",
     "argmax",
     "i32",
     "1 2 9 3",
     {0, 0, 2, 2, 4},
     "-1 1 -1 2"},
    {"the lowest index wins a tie", "argmax", "i64", "7 7 0 4 2 4", {0, 2, 6}, "0 3"},
    {"an item equal to the identity has an index", "argmin", "f32", "inf inf", {0, 2}, "0"},
    {"the first NaN is the index", "argmin", "f32", "-inf nan -5 nan", {0, 4}, "1"},
    {"zeros are equal for argmin", "argmin", "f64", "1 0 -0.0", {0, 3}, "1"},
};

const std::vector<Example> scan_examples{
    {"each segment restarts the scan", "sum", "f32", "1 2 4 8 16", {0, 3, 3, 5}, "1 3 7 8 24"},
    {"the zero that starts an exclusive sum is as wide as the sum",
     "exclusive sum",
     "i64",
     "-6000000000 3 2 40 1",
     {0, 3, 5},
     "0 -6000000000 -5999999997 0 40"},
    {"running sums of i32 are i64",
     "sum",
     "i32",
     "2147483647 1 -2147483648 -1",
     {0, 2, 4},
     "2147483647 2147483648 -2147483648 -2147483649"},
    {"running sums of i64 wrap",
     "sum",
     "i64",
     "9223372036854775807 1",
     {0, 2},
     "9223372036854775807 -9223372036854775808"},
    {"items outside the offsets pass through", "exclusive sum", "i32", "-7 -8 1 2 9", {2, 4}, "-7 -8 0 1 9"},
    {"without segments, all do", "max", "f64", "3 nan 1", {1}, "3 nan 1"},
    {"an exclusive min starts from infinity", "exclusive min", "f32", "4 6 2 5", {0, 3, 4}, "inf 4 4 inf"},
    {"an exclusive max of integers starts from their limit",
     "exclusive max",
     "i32",
     "-3 -5",
     {0, 2},
     "-2147483648 -3"},
    {"huge and infinite sums stay in their segments",
     "sum",
     "f32",
     "3e30 1 1 -inf 4 0.5",
     {0, 1, 3, 4, 6},
     "3e+30 1 2 -inf 4 4.5"},
    {"an exclusive sum does not see its own item",
     "exclusive sum",
     "f32",
     "1 inf 2 nan",
     {0, 2, 4},
     "0 1 0 2"},
    {"NaN holds to the end of its segment", "max", "f64", "1 nan inf 2", {0, 3, 4}, "1 nan nan 2"},
    {"min ranks -0 below 0", "min", "f32", "0 -0.0 0", {0, 3}, "0 -0.0 -0.0"},
};

constexpr int64_t high_bit = int64_t{1} << 32;

const std::vector<Example> scan_by_key_examples{
    {"a key that recurs restarts the scan", "sum", "i32", "10 1 200 3 4", {-3, 5, 5, -3, -3}, "10 1 201 3 7"},
    {"all 64 bits of a key count",
     "exclusive sum",
     "f64",
     "1 2 4 8",
     {1, 1, high_bit + 1, high_bit + 1},
     "0 1 0 4"},
    {"NaN and infinity stay in their runs",
     "sum",
     "f32",
     "nan 1 inf 2 3",
     {0, 0, 1, 2, 2},
     "nan nan inf 2 5"},
    {"max ranks 0 above -0", "exclusive max", "f32", "-0.0 0 -0.0 1", {9, 9, 9, 9}, "-inf -0.0 0 0"},
};

const std::vector<Example> reduce_by_key_examples{
    {"a key that recurs makes another run",
     "sum",
     "i32",
     "1 2 4 8 16",
     {70000, -6, -6, 70000, 0},
     "1 6 8 16",
     "70000 -6 70000 0"},
    {"no items make no runs", "sum", "f32", "", {}, "", ""},
    {"all 64 bits of a key count", "max", "f64", "1 2 3", {0, high_bit, high_bit}, "1 3", "0 4294967296"},
    {"sums of i32 are i64", "sum", "i32", "2147483647 2147483647", {4, 4}, "4294967294", "4"},
    {"means of integers do not wrap",
     "mean",
     "i64",
     "9223372036854775807 9223372036854775807 1 2",
     {1, 1, 2, 2},
     "9223372036854775808 1.5",
     "1 2"},
    {"indices count from the start, and the lowest wins",
     "argmax",
     "i32",
     "1 2 9 3 9",
     {5, 5, 6, 6, 6},
     "1 2",
     "5 6"},
    {"the first NaN is the index", "argmin", "f32", "7 -inf nan nan", {0, 1, 1, 1}, "0 2", "0 1"},
    {"huge and infinite sums stay in their runs",
     "sum",
     "f32",
     "3e30 1 1 -inf 4",
     {0, 1, 1, 2, 3},
     "3e+30 2 -inf 4",
     "0 1 2 3"},
    {"sorted, each key comes out once",
     "sum",
     "i64",
     "1 20 300 4000 50000",
     {81, -70000, 5000000, 81, -70000},
     "50020 4001 300",
     "-70000 81 5000000",
     R"("sort": true)"},
    {"indices are those before sorting",
     "argmax",
     "f32",
     "6 2 6 9 9",
     {3, -1, 3, -1, -1},
     "3 0",
     "-1 3",
     R"("sort": true)"},
};

const std::vector<Example> unique_pairs_examples{
    {"either a new key or a new value keeps a pair",
     "sum",
     "i32",
     "5 5 8 8 8 2",
     {-1, -1, -1, 4, 4, 7},
     "5 8 8 2",
     "-1 -1 4 7"},
    {"only adjacent pairs are compared", "sum", "i64", "3 4 3", {0, 0, 0}, "3 4 3", "0 0 0"},
    {"no items make no pairs", "sum", "f32", "", {}, "", ""},
    {"all 64 bits count",
     "sum",
     "i64",
     "1 4294967297 4294967297",
     {0, 0, high_bit},
     "1 4294967297 4294967297",
     "0 0 4294967296"},
    {"NaNs are equal", "sum", "f32", "nan nan inf nan nan", {1, 1, 1, 1, 2}, "nan inf nan nan", "1 1 1 2"},
    {"zeros are equal, and the first stays",
     "sum",
     "f64",
     "-0.0 0 1 0 -0.0",
     {3, 3, 3, 3, 3},
     "-0.0 1 0",
     "3 3 3"},
};

const std::vector<Example> sort_by_key_examples{
    {"negative keys come first, and equal ones keep their order",
     "sum",
     "i64",
     "10 11 12 13 14",
     {6, -2, 0, 6, -900},
     "14 11 12 10 13",
     "-900 -2 0 6 6",
     R"("indices": true)",
     "4 1 2 0 3"},
    {"all 64 bits count, and values are only moved",
     "sum",
     "f32",
     "nan -0.0",
     {high_bit, 1},
     "-0.0 nan",
     "1 4294967296"},
    {"bits below the sign are an unsigned number",
     "sum",
     "i32",
     "1 2 3 4",
     {-1, 9, 2, 16},
     "4 3 2 1",
     "16 2 9 -1",
     R"("bits": "1:4")"},
    {"the top bit is the sign in any range",
     "sum",
     "i32",
     "1 2 3",
     {5, -1, 4},
     "2 1 3",
     "-1 5 4",
     R"("bits": "31:32")"},
    {"no bits leave the order", "sum", "f64", "1 2", {8, -8}, "1 2", "8 -8", R"("bits": "9:9")"},
};

const std::vector<Example> segmented_sort_examples{
    {"each segment is sorted by itself", "sum", "i32", "8 -3 5 7 2 2 -9", {0, 3, 3, 4, 7}, "-3 5 8 7 -9 2 2"},
    {"NaN comes last, and zeros keep their order",
     "sum",
     "f32",
     "inf 0 nan -7 -0.0 -inf 0",
     {0, 7},
     "-inf -7 0 -0.0 0 inf nan",
     "5 3 1 4 6 0 2",
     R"("indices": true)"},
    {"descending is stable too, NaN stays last, and indices count from the start",
     "sum",
     "f64",
     "3 5 6 nan -0.0 8 6 0 -inf",
     {0, 2, 9},
     "5 3 8 6 6 -0.0 0 -inf nan",
     "1 0 5 2 6 4 7 8 3",
     R"("descending": true, "indices": true)"},
    {"all 64 bits count, up to the limits",
     "sum",
     "i64",
     "-9223372036854775808 4294967296 9223372036854775807 1 -1",
     {0, 5},
     "9223372036854775807 4294967296 1 -1 -9223372036854775808",
     "",
     R"("descending": true)"},
    {"items outside the offsets pass through",
     "sum",
     "i32",
     "9 8 7 6 5 4",
     {2, 4},
     "9 8 6 7 5 4",
     "0 1 3 2 4 5",
     R"("indices": true)"},
    {"without segments, all do", "sum", "f32", "3 nan 1", {1}, "3 nan 1", "0 1 2", R"("indices": true)"},
};

const std::vector<Example> group_by_key_examples{
    {"records keep their order, and groups may be empty",
     "sum",
     "i64",
     "7 8 9 6 5",
     {3, 1, 3, 1, 3},
     "8 6 7 9 5",
     "0 0 2 2 5 5",
     R"("num_keys": 5, "indices": true)",
     "1 3 0 2 4"},
    {"a row moves as one record",
     "sum",
     "f16",
     "1 2 3 nan -0.0 6",
     {1, 0},
     "nan -0.0 6 1 2 3",
     "0 1 2",
     R"("num_keys": 2, "columns": 3)"},
    {"offsets are written though there are no items", "sum", "f32", "", {}, "", "0 0 0", R"("num_keys": 2)"},
    {"no keys have one offset", "sum", "f32", "", {}, "", "0", R"("num_keys": 0)"},
};

const std::vector<Example> scatter_reduce_examples{
    {"a key that never occurs sums to zero",
     "sum",
     "f32",
     "1.5 8 0.25 -2 16",
     {4, 0, 4, 2, 0},
     "24 0 -2 0 1.75 0",
     "",
     R"("num_keys": 6)"},
    {"negative floats do not order like their bits",
     "min",
     "f32",
     "-3 5 -40 2 -0.5",
     {1, 1, 1, 0, 1},
     "2 -40 inf",
     "",
     R"("num_keys": 3)"},
    {"nor do they for max", "max", "f64", "-3 -40 -1 0.5", {0, 0, 1, 1}, "-3 0.5", "", R"("num_keys": 2)"},
    {"min ranks -0 below 0",
     "min",
     "f32",
     "0 -0.0 -0.0 0",
     {0, 1, 0, 1},
     "-0.0 -0.0",
     "",
     R"("num_keys": 2)"},
    {"max ranks 0 above -0",
     "max",
     "f32",
     "0 -0.0 -0.0 0 -0.0",
     {0, 1, 0, 1, 2},
     "0 0 -0.0",
     "",
     R"("num_keys": 3)"},
    {"NaN wins first and last, and stays with its key",
     "max",
     "f32",
     "nan inf 1 inf nan",
     {0, 1, 2, 0, 1},
     "nan nan 1",
     "",
     R"("num_keys": 3)"},
    {"huge and infinite sums stay with their keys",
     "sum",
     "f32",
     "3e30 1 -inf 1",
     {0, 1, 2, 1},
     "3e+30 2 -inf",
     "",
     R"("num_keys": 3)"},
    {"sums of i32 are i64",
     "sum",
     "i32",
     "2147483647 -1 2147483647",
     {1, 0, 1},
     "-1 4294967294",
     "",
     R"("num_keys": 2)"},
    {"means of integers do not wrap",
     "mean",
     "i64",
     "9223372036854775807 9223372036854775807",
     {1, 1},
     "nan 9223372036854775808",
     "",
     R"("num_keys": 2)"},
    {"the lowest index wins, and zeros are equal",
     "argmin",
     "f64",
     "4 0 4 -0.0",
     {2, 0, 2, 0},
     "1 -1 0",
     "",
     R"("num_keys": 3)"},
    {"a fill is no operand, and a sum of zero is not empty",
     "sum",
     "f32",
     "2 -2",
     {1, 1},
     "50 0",
     "",
     R"("num_keys": 2, "fill": 50)"},
    {"an item equal to the identity is not empty",
     "min",
     "f32",
     "inf",
     {0},
     "inf -1",
     "",
     R"("num_keys": 2, "fill": -1)"},
    {"half types are summed as f32, column by column",
     "sum",
     "f16",
     "60000 2048 60000 1",
     {0, 0},
     "120000 2049",
     "",
     R"("num_keys": 1, "columns": 2, "deterministic": true)"},
};

const std::vector<Example>& get_examples(const Operation& operation) {
  static const std::map<std::string_view, std::vector<Example>> all{
      {"reduce", reduce_examples},
      {"reduce_by_key", reduce_by_key_examples},
      {"scan", scan_examples},
      {"scan_by_key", scan_by_key_examples},
      {"unique_pairs", unique_pairs_examples},
      {"sort_by_key", sort_by_key_examples},
      {"segmented_sort", segmented_sort_examples},
      {"group_by_key", group_by_key_examples},
      {"scatter_reduce", scatter_reduce_examples}};
  return all.at(operation.name());
}

Input make_example_input(const Operation& operation, const Example& example) {
  std::string values;
  for (const std::string_view value : split(example.values, " ")) values += quote(value) + ",";
  std::string numbers;
  for (const int64_t number : example.offsets_or_keys) numbers += std::to_string(number) + ",";
  const bool is_wide =
      std::ranges::any_of(example.offsets_or_keys, [](int64_t key) { return key >= high_bit; });
  std::string members =
      R"("op": )" + quote(split(example.op, " ").back()) + R"(, "dtype": )" + quote(example.dtype);
  if (is_wide) members += R"(, "index": "i64")";
  if (example.op.starts_with("exclusive")) members += R"(, "exclusive": true)";
  if (!example.more_members.empty()) members += ", " + std::string(example.more_members);
  members += operation.descriptor->takes_offsets() ? R"(, "offsets": [)" : R"(, "keys": [)";
  return parse_inline_input(operation, members + std::string(trim(numbers, ",")) + R"(], "values": [)" +
                                           std::string(trim(values, ",")) + "]");
}

/// Returns copies of `input`, each with `cut` of its items before a possible tile boundary. The filler items
/// between the copies form their own segments.
Input replicate_at_tile_boundaries(Input input, int64_t cut) {
  constexpr int64_t copies = largest_tile / tile_step;
  const auto get_copy_start = [&](int64_t copy) { return ((copy + 1) * tile_step) - cut; };
  constexpr int64_t filler = 77;
  Shape& shape = input.problem.shape;
  shape.items = get_copy_start(copies);
  if (shape.num_keys > 0) shape.num_keys = filler + 1;
  for (auto& [field, array] : input.arrays) {
    const Array& original = *array;
    const int64_t columns = field == &Problem::values ? shape.columns : 1;
    auto replicated = std::make_shared<Array>(
        original.dtype(), field == &Problem::offsets ? copies * original.count() : shape.items * columns);
    if (field == &Problem::offsets) {
      for (int64_t i = 0; i < replicated->count(); ++i) {
        replicated->set_integer(
            i, get_copy_start(i / original.count()) + original.integer(i % original.count()));
      }
      shape.segments = replicated->count() - 1;
    } else {
      for (int64_t i = 0; i < replicated->count(); ++i) replicated->set(i, filler);
      for (int64_t copy = 0; copy < copies; ++copy) {
        std::memcpy(replicated->data<char>() + (get_copy_start(copy) * columns * size_of(original.dtype())),
                    original.data(), original.bytes());
      }
    }
    array = replicated;
  }
  return input;
}

}  // namespace

TEST_SUITE_BEGIN("contract");

TEST_CASE("each rule by itself") {
  for_each_operation([](const Operation& operation) {
    VariantTester tester;
    for (const Example& example : get_examples(operation)) {
      tester.load(operation, make_example_input(operation, example), quote(example.rule));
      const std::span<const Expected> expected = tester.checker().expected();
      for (const Implementation& implementation : tester.variants()) {
        INFO(tester.describe(implementation));
        tester.check(implementation);
        const auto output = [&](size_t i) {
          return format_elements(tester.device_case().download(i, expected[i].values.count()));
        };
        CHECK_EQ(output(0), example.results);
        if (expected.size() > 1) CHECK_EQ(output(1), example.second_output);
        if (!example.indices.empty()) CHECK_EQ(output(2), example.indices);
      }
    }
  });
}

TEST_CASE("each rule, split at each index by every tile boundary") {
  for_each_operation([](const Operation& operation) {
    VariantTester tester;
    for (const Example& example : get_examples(operation)) {
      const Input input = make_example_input(operation, example);
      const bool is_slow = !is_fast(operation) || input.problem.shape.sort;
      const int64_t cuts = std::min(input.problem.shape.items, is_slow ? 1 : tile_step);
      for (int64_t cut = 1; cut <= cuts; ++cut) {
        tester.load(operation, replicate_at_tile_boundaries(input, cut),
                    quote(example.rule) + " cut after " + pluralize(cut, "item"));
        for (const Implementation& implementation : tester.variants()) tester.check(implementation);
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
