// Every operator and type, on special and ill-conditioned values.
#include "config/axes.hpp"
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {

TEST_SUITE_BEGIN("values");

TEST_CASE("every reduction, type and index type, on every kind of value") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    Case base = make_exact_case(operation, ragged, by_backend(17'000, 100'000));
    for (const Values values :
         {Values::exact, Values::uniform, Values::mixed, Values::zeros, Values::special}) {
      base.values = values;
      for (const Dtype index : {Dtype::i32, Dtype::i64}) {
        base.index = index;
        ++base.seed;
        for (const Case& test_case : with_every_op_and_type(base)) tester.check_all(test_case);
      }
    }
  });
}

TEST_CASE("fill replaces the results of empty segments and no others") {
  for_each_operation_with("fill", [](const Operation& operation) {
    VariantTester tester;
    Case base = make_exact_case(operation, ragged, 2000);
    for (const int64_t fill : {-100, 100}) {  // One of the two would be the result of any min or max.
      base.fill = fill;
      for (const Case& test_case : with_every_op_and_type(base)) tester.check_all(test_case);
    }
  });
}

TEST_CASE("long sums stay within the bound") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    Case test_case = make_exact_case(operation, "single", by_backend(1 << 21, 1 << 27));
    test_case.values = Values::tenth;
    tester.check_all(test_case);
    test_case.op = Op::mean;
    tester.check_all(test_case);
  });
}

TEST_CASE("the mean of floats is finite where their sum overflows, and accurate where they are tiny") {
  for_each_operation([](const Operation& operation) {
    VariantTester tester;
    Generator generator;
    for (const char* lengths : {"single", ragged}) {
      for (const Case& test_case : with_every_op_and_type(make_exact_case(operation, lengths, 40'000))) {
        if (test_case.op != Op::mean || (test_case.dtype != Dtype::f32 && test_case.dtype != Dtype::bf16))
          continue;
        for (const double value : {1e36, -3e38, 2e-38}) {
          Input input = generator.generate_input(test_case);
          auto values = std::make_shared<Array>(test_case.dtype, input.array(&Problem::values).count());
          for (int64_t index = 0; index < values->count(); ++index) values->set(index, value);
          input.replace(&Problem::values, values);
          input.has_integer_values = false;
          tester.load(operation, input,
                      std::format("{} with all values {}", format_options(test_case), value));
          for (const Implementation& variant : tester.variants()) tester.check(variant);
        }
      }
    }
  });
}

TEST_CASE("a reproducible variant returns the same bits on every run") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    for (const char* lengths : {"single", ragged}) {
      Case test_case = make_exact_case(operation, lengths, by_backend(100'000, 4'000'000));
      test_case.values = Values::mixed;
      for (const int64_t columns : {1, 5}) {
        test_case.options.columns = columns;
        if (find_rejected_axis(test_case) != nullptr) continue;
        tester.load(test_case);
        for (const Implementation& implementation : tester.variants()) {
          const Info& info = implementation.variant.info;
          INFO(tester.describe(implementation));
          CHECK((info.reproducible || info.name != "auto" || has_axis(operation, "deterministic")));
          if (!info.reproducible) continue;
          tester.check(implementation);
          CHECK_EQ(tester.checker().find_first_difference(tester.device_case(),
                                                          by_backend(4, info.name == "auto" ? 200 : 8)),
                   "");
        }
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
