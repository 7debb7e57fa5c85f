#include <set>

#include "run/plan.hpp"
#include "tests/fixtures.hpp"
#include "workload/unsorted.hpp"
#include "workload/values.hpp"

namespace segkit::harness {
namespace {

Array make_offsets(const Case& test_case) {
  Array offsets;
  generate_offsets(test_case.get_offsets_params(), offsets);
  return offsets;
}

std::string format_offsets(const std::string& definition, int64_t items) {
  return format_elements(make_offsets(make_reduce_case(definition, items)));
}

SegmentStatistics get_statistics(const std::string& definition, int64_t items = 1 << 22) {
  const Array offsets = make_offsets(make_reduce_case(definition, items));
  CHECK_EQ(offsets.integer(offsets.count() - 1), items);
  return compute_statistics(offsets);
}

std::string format_values(Values kind, Dtype dtype) {
  Array values;
  generate_values({kind, dtype, 4, 1}, values);
  return format_elements(values);
}

std::vector<int64_t> make_unsorted_keys(const std::string& definition, int64_t items) {
  Array keys;
  generate_unsorted_keys(make_reduce_case(definition, items).get_offsets_params(), RunKeys::numbers, keys);
  return {keys.data<int32_t>(), keys.data<int32_t>() + items};
}

doctest::Approx approximately(double value) { return doctest::Approx(value).epsilon(0.03).scale(0); }

}  // namespace

TEST_SUITE_BEGIN("workloads");

TEST_CASE("a seed produces these workloads with every compiler") {
  CHECK_EQ(format_offsets("uniform64", 200), "0 7 55 85 122 143 147 197 200");
  CHECK_EQ(format_offsets("lognormal", 500), "0 52 166 290 307 326 401 500");
  CHECK_EQ(format_offsets("pareto", 24), "0 1 4 5 7 8 9 12 15 16 19 20 23 24");
  CHECK_EQ(format_offsets("zipf_4", 1000), "0 487 732 891 1000");
  CHECK_EQ(get_statistics("empty90").segments, 1'281'530);
  CHECK_EQ(format_values(Values::uniform, Dtype::f32), "0.23310149 0.97958523 0.2604286 0.5468855");
  CHECK_EQ(format_values(Values::mixed, Dtype::i32), "19211 0 2 -422296");
  CHECK_EQ(format_values(Values::exact, Dtype::bf16), "-3 4 -2 1");

  Case reseeded = make_reduce_case("uniform64", 200);
  reseeded.seed = 2;
  CHECK_NE(format_elements(make_offsets(reseeded)), format_offsets("uniform64", 200));
}

TEST_CASE("segments are generated until they cover the items, and the last is truncated") {
  CHECK_EQ(format_offsets("const4", 10), "0 4 8 10");
  CHECK_EQ(format_offsets("const4", 8), "0 4 8");
  CHECK_EQ(format_offsets("single", 7), "0 7");
  CHECK_EQ(format_offsets("single", 0), "0");
  for (const int64_t items : {16'383, 16'384, 16'385, 1'000'001}) {  // Around the generator's chunk size.
    const SegmentStatistics ones = get_statistics("const1", items);
    CHECK_EQ(ones.segments, items);
    CHECK_EQ(ones.min_length, 1);
    CHECK_EQ(ones.max_length, 1);
  }
}

TEST_CASE("offsets reach past 32 bits") {
  Case test_case = make_reduce_case(R"({"kind": "constant", "length": "2^32"})", (int64_t{1} << 33) + 5);
  test_case.index = Dtype::i64;
  CHECK_EQ(format_elements(make_offsets(test_case)), "0 4294967296 8589934592 8589934597");
}

TEST_CASE("a list is used once, repeated or truncated") {
  const std::string list = R"({"kind": "list", "lengths": [2, 0, 3, 0]})";
  CHECK_EQ(format_offsets(list, 5), "0 2 2 5 5");
  CHECK_EQ(format_offsets(list, 8), "0 2 2 5 5 7 7 8");
  CHECK_EQ(format_offsets(list, 3), "0 2 2 3");
  Case with_margin = make_reduce_case(list, 25);
  with_margin.margin = 10;
  CHECK_EQ(format_elements(make_offsets(with_margin)), "10 12 12 15 15");
}

TEST_CASE("lengths can be put in order") {
  CHECK_EQ(format_offsets(R"({"kind": "list", "lengths": [2, 0, 3, 2], "order": "ascending"})", 7),
           "0 0 2 4 7");
  CHECK_EQ(format_offsets(R"({"kind": "list", "lengths": [2, 0, 3, 2], "order": "descending"})", 7),
           "0 3 5 7 7");
}

TEST_CASE("each kind has the distribution that it documents") {
  const SegmentStatistics uniform = get_statistics(R"({"kind": "uniform", "min": 0, "max": 8})");
  CHECK_EQ(uniform.mean_length, approximately(4));
  CHECK_EQ(uniform.max_length, 8);
  CHECK_EQ(static_cast<double>(uniform.empty_segments) / uniform.segments, approximately(1.0 / 9));

  CHECK_EQ(get_statistics(R"({"kind": "geometric", "mean": 20})").mean_length, approximately(20));
  CHECK_EQ(get_statistics(R"({"kind": "geometric", "mean": 1})").max_length, 1);
  const SegmentStatistics normal = get_statistics(R"({"kind": "normal", "mean": 100, "deviation": 15})");
  CHECK_EQ(normal.mean_length, approximately(100));
  CHECK_EQ(normal.length_deviation, approximately(15));
  CHECK_EQ(get_statistics("lognormal", 1 << 25).mean_length,
           approximately(std::exp(4 + (1.5 * 1.5 / 2)) + 0.5));
  CHECK_EQ(get_statistics(R"({"kind": "pareto", "alpha": 3})").mean_length,
           approximately(1.202));  // Zeta of 3.
  CHECK_EQ(get_statistics(R"({"kind": "pareto", "alpha": 0.2, "max": "items/64"})").max_length, 1 << 16);
  CHECK_EQ(get_statistics("empty90").mean_length, approximately(3.25));
  CHECK_EQ(get_statistics(R"({"kind": "mixture", "parts": [{"kind": "constant", "length": 1, "weight": 3},
      {"kind": "constant", "length": 101}]})")
               .mean_length,
           approximately(26));
}

TEST_CASE("giants come in the middle of every items / 128 segments") {
  const Array offsets = make_offsets(make_reduce_case("giants", 1 << 16));
  for (int64_t segment = 0; segment + 2 < offsets.count(); ++segment) {
    const int64_t length = offsets.integer(segment + 1) - offsets.integer(segment);
    if (segment % 512 == 256 || length > 15) CHECK((segment % 512 == 256 && length == 1 << 13));
  }
}

TEST_CASE("each key is one segment") {
  const SegmentStatistics uniform = get_statistics("uniform_100");
  CHECK_EQ(uniform.segments, 100);
  CHECK_EQ(uniform.max_length, approximately(uniform.mean_length));
  const SegmentStatistics zipf = get_statistics("zipf_100");
  CHECK_EQ(zipf.max_length, approximately((1 << 22) / 5.187));  // The 100th harmonic number.
  CHECK_EQ(get_statistics("uniform_4096", 10).segments, 4096);
}

TEST_CASE("unsorted keys fill the same segments as their workload") {
  for (const char* definition : {"zipf_100", "empty90"}) {
    const Case test_case = make_reduce_case(definition, 3000);
    Array keys;
    const SegmentStatistics statistics =
        generate_unsorted_keys(test_case.get_offsets_params(), RunKeys::numbers, keys);
    Array offsets;
    compute_group_offsets(keys, statistics.segments, offsets);
    CHECK_EQ(format_elements(offsets), format_offsets(definition, 3000));
    CHECK_FALSE(std::ranges::is_sorted(make_unsorted_keys(definition, 3000)));
  }
}

TEST_CASE("unsorted keys can be signed, in order, or hot in phases") {
  const auto [lowest, highest] = std::ranges::minmax(make_unsorted_keys("random32", 1000));
  CHECK_LT(lowest, -2'100'000'000);
  CHECK_GT(highest, 2'100'000'000);
  CHECK(std::ranges::is_sorted(
      make_unsorted_keys(R"({"kind": "signed_keys", "bits": 20, "order": "ascending"})", 999)));
  CHECK(std::ranges::is_sorted(
      make_unsorted_keys(R"({"kind": "uniform_keys", "num_keys": 50, "order": "descending"})", 999),
      std::greater{}));

  const auto hot =
      make_unsorted_keys(R"({"kind": "zipf_keys", "num_keys": 1e5, "exponent": 100, "phases": 4})", 400);
  for (size_t item = 0; item < hot.size(); ++item) CHECK_EQ(hot[item], hot[item / 100 * 100]);
  CHECK_EQ(std::set(hot.begin(), hot.end()).size(), 4);
}

TEST_CASE("the generator regenerates an array only when its parameters change") {
  Generator generator;
  Case test_case = make_reduce_case("pareto", 100);
  const auto get_version = [&](InputField field) {
    return generator.generate_input(test_case).array(field).version();
  };
  const uint64_t values = get_version(&Problem::values);
  const uint64_t offsets = get_version(&Problem::offsets);
  test_case.op = Op::max;
  CHECK_EQ(get_version(&Problem::values), values);
  test_case.dtype = Dtype::f64;
  CHECK_NE(get_version(&Problem::values), values);
  CHECK_EQ(get_version(&Problem::offsets), offsets);
}

TEST_CASE("scaled down for the emulator, a workload keeps its distribution") {
  const auto scaled = [](const std::string& definition, int64_t items) {
    Case test_case = make_reduce_case(definition, items);
    scale_for_emulator(test_case);
    return compute_statistics(make_offsets(test_case));
  };
  CHECK_EQ(scaled("const1", 1 << 27).segments, max_emulator_segments);
  CHECK_EQ(scaled("const256", 1 << 27).max_length, 256);
  CHECK_EQ(scaled("const1M", 1 << 27).segments, 8);
  CHECK_EQ(scaled("single", 1 << 27).max_length, max_emulator_values);
  CHECK_EQ(scaled("const4096", 5000).max_length, 4096);

  Case scatter = make_exact_case(get_operation("scatter_reduce"), "zipf_100000", 1 << 27);
  scale_for_emulator(scatter);
  CHECK_EQ(scatter.workload->keys->scale_to(scatter.size).count, 100'000);
}

TEST_CASE("counting segments stops soon after the limit") {
  const Case test_case = make_reduce_case(R"({"kind": "constant", "length": 1, "empty": 0.9999})", 1 << 20);
  const int64_t segment_count = count_segments(test_case.get_offsets_params(), max_emulator_segments);
  CHECK_GT(segment_count, max_emulator_segments);
  CHECK_LT(segment_count, 1 << 20);
}

TEST_CASE("scaling for the emulator bounds the results, and rejects too many columns") {
  Case sparse_case = make_reduce_case(R"({"kind": "constant", "length": 1, "empty": 0.99})", 1 << 20);
  sparse_case.options.columns = 1024;
  scale_for_emulator(sparse_case);
  CHECK_LE(count_segments(sparse_case.get_offsets_params()) * sparse_case.options.columns,
           max_emulator_results);

  Case wide_case = make_reduce_case("const4", 1 << 20);
  wide_case.options.columns = 1 << 20;
  CHECK_CONTAINS(catch_input_error([&] { scale_for_emulator(wide_case); }), "limit of 2^14 columns");

  Case empty_case = make_reduce_case(R"({"kind": "constant", "length": 1, "empty": 0.9999})", 1 << 20);
  empty_case.options.columns = 1 << 14;
  CHECK_CONTAINS(catch_input_error([&] { scale_for_emulator(empty_case); }), "limit of 2^20 results");
}

TEST_SUITE_END();

}  // namespace segkit::harness
