#include "run/checker.hpp"

#include "core/dtype.hpp"
#include "tests/units/faulty_variants.hpp"

namespace segkit::harness {
namespace {

std::string get_error_message(std::string_view variant, const Case& test_case) {
  Generator generator;
  const Input input = generator.generate_input(test_case);
  Checker checker;
  checker.compute_reference(*test_case.operation, input);
  DeviceCase device_case(get_faulty_backend());
  device_case.load(*test_case.operation, input);
  device_case.prepare_launch({*get_faulty_backend().find("reduce", variant)});
  device_case.launch_to_check();
  return checker.validate(device_case).error_message;
}

/// Whether `answer` passes as the first result of an inline case.
bool is_accepted(const std::string& members, Scalar answer) {
  Checker checker;
  checker.compute_reference(get_operation("reduce"), parse_reduce_input(members));
  const Expected& expected = checker.expected().front();
  Array actual(expected.values.dtype(), 1);
  actual.set(0, answer);
  return compare("values", actual, expected).ok();
}

}  // namespace

TEST_SUITE_BEGIN("checker");

TEST_CASE("every kind of wrong answer is detected and named") {
  const Case test_case = make_reduce_case("const32", 3200);
  CHECK_EQ(get_error_message("auto", test_case), "");
  CHECK_CONTAINS(get_error_message("returns_nan", test_case), "values[0] is nan");
  CHECK_CONTAINS(get_error_message("drops_an_item", test_case), "(1 of 100 wrong)");
  CHECK_CONTAINS(get_error_message("skips_the_last_segment", test_case), "values[99] was not written");
  CHECK_EQ(get_error_message("writes_past_the_end", test_case),
           "wrote past the end of the output \"values\"");
  CHECK_EQ(get_error_message("writes_before_the_start", test_case), "wrote before the output \"values\"");
  CHECK_EQ(get_error_message("overruns_its_workspace", test_case), "wrote past the end of the workspace");
  CHECK_EQ(get_error_message("ignores_fault_pointer", test_case), "did not write Problem::fault");
  CHECK_CONTAINS(get_error_message("false_input_error", test_case), "input error at index 3");
  CHECK_EQ(get_error_message("rejects_call", test_case), "rejected the call: injected error");
}

TEST_CASE("one item dropped from a million is within the tolerance, but is detected with exact values") {
  Case test_case = make_reduce_case("single", 1'000'000);
  CHECK_CONTAINS(get_error_message("drops_an_item", test_case), "within 0 ");
  test_case.values = Values::tenth;
  CHECK_EQ(get_error_message("drops_an_item", test_case), "");
}

TEST_CASE("an f32 sum may be off by 1e-5 of the magnitudes, and a mean by that over the length") {
  const std::string input = R"("values": [60000, -40000], "lengths": [2])";
  CHECK(is_accepted(input, 20000.9));
  CHECK_FALSE(is_accepted(input, 20001.1));
  CHECK_FALSE(is_accepted(input, INFINITY));
  CHECK(is_accepted(R"("op": "mean", )" + input, 10000.4));
  CHECK_FALSE(is_accepted(R"("op": "mean", )" + input, 10000.6));
}

TEST_CASE("an f64 sum may be off by its length times 2^-53 of the magnitudes") {
  const std::string input = R"("dtype": "f64", "values": [0.25, 0.25, 0.25, 0.25], "lengths": [4])";
  CHECK(is_accepted(input, 1 + 0x1p-51));
  CHECK_FALSE(is_accepted(input, 1 + 0x1p-50));
}

TEST_CASE("no bound applies where the magnitudes overflow") {
  CHECK(is_accepted(R"("values": [3e38, 3e38, -3e38], "lengths": [3])", INFINITY));
  CHECK_FALSE(is_accepted(R"("values": [1e38, 1e38, -1e38], "lengths": [3])", INFINITY));
  CHECK_FALSE(is_accepted(R"("values": ["inf", 1], "lengths": [2])", 1.0));
  CHECK_FALSE(is_accepted(R"("values": ["nan", 1], "lengths": [2])", 1.0));
}

TEST_CASE("everything else is exact, down to the sign of zero") {
  CHECK(is_accepted(R"("op": "min", "values": [0, -0.0], "lengths": [2])", -0.0));
  CHECK_FALSE(is_accepted(R"("op": "min", "values": [0, -0.0], "lengths": [2])", 0.0));
  CHECK_FALSE(is_accepted(R"("op": "max", "values": [1], "lengths": [1])", 1 + 0x1p-23));
  CHECK_FALSE(is_accepted(R"("dtype": "i64", "values": ["2^60"], "lengths": [1])", (int64_t{1} << 60) + 1));
}

TEST_CASE("the reference is exact for a segment that it splits over threads") {
  Case test_case = make_reduce_case("single", 700'001);
  test_case.dtype = Dtype::i32;
  test_case.values = Values::uniform;
  test_case.options.columns = 2;
  test_case.margin = 77;
  Generator generator;
  const Input input = generator.generate_input(test_case);
  std::array<int64_t, 2> sums{};
  for (int64_t i = 2 * test_case.margin; i < 2 * (test_case.size.items - test_case.margin); ++i) {
    sums.at(i % 2) += input.array(&Problem::values).integer(i);
  }
  Checker checker;
  checker.compute_reference(*test_case.operation, input);
  CHECK_EQ(format_elements(checker.expected().front().values),
           std::to_string(sums[0]) + " " + std::to_string(sums[1]));
  const Traffic traffic = test_case.operation->count_traffic(input, checker.expected());
  CHECK_EQ(traffic.read, ((700'001 - 154) * 2 * 4) + (2 * 4));
  CHECK_EQ(traffic.written, 2 * 8);
}

TEST_CASE("half types convert exactly one way and to the nearest the other") {
  int changed = 0;
  for (uint32_t pattern = 0; pattern <= 0xFFFF; ++pattern) {
    const auto bits = static_cast<uint16_t>(pattern);
    const float half = to_number(Half{bits});
    const float bfloat = to_number(BFloat16{bits});
    changed += !std::isnan(half) && to_element<Half>(half).bits != bits;
    changed += !std::isnan(bfloat) && to_element<BFloat16>(bfloat).bits != bits;
  }
  CHECK_EQ(changed, 0);
  CHECK_EQ(to_number(Half{0x0001}), 0x1p-24F);
  CHECK_EQ(to_number(Half{0xFBFF}), -65504);
  CHECK_EQ(to_element<Half>(2049).bits, to_element<Half>(2048).bits);
  CHECK_EQ(to_element<Half>(2051).bits, to_element<Half>(2052).bits);
  CHECK_EQ(to_element<Half>(65520).bits, 0x7C00);
  CHECK_EQ(to_element<BFloat16>(0.1).bits, 0x3DCD);
  CHECK(std::isnan(to_number(to_element<Half>(NAN))));
}

TEST_SUITE_END();

}  // namespace segkit::harness
