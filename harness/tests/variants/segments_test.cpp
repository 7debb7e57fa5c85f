// Distributions of segment lengths, and segment counts around tile boundaries.
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {

TEST_SUITE_BEGIN("segments");

TEST_CASE("the standard workloads") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    for (const std::string& name : operation.standard_workloads) {
      tester.check_all(make_exact_case(operation, name, by_backend(12'345, 3'000'017)));
    }
  });
}

TEST_CASE("numbers of segments around every window edge") {
  for_each_operation_with("margin", [](const Operation& operation) {
    VariantTester tester;
    for (int64_t edge = 32; edge <= by_backend(1024, 8192); edge += edge < 256 ? 32 : 128) {
      for (const int64_t segments : {edge - 1, edge, edge + 1}) {
        for (const int64_t length : {0, 1, 3}) tester.check_all(make_case(operation, {{segments, length}}));
      }
    }
  });
}

TEST_CASE("lengths around every tile edge") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    for (int64_t edge = 32; edge <= largest_tile; edge += edge < 1024 ? 32 : 256) {
      for (const int64_t length : {edge - 1, edge, edge + 1})
        tester.check_all(make_case(operation, {{by_backend(2, 10), length}}));
    }
  });
}

TEST_CASE("empty segments in bulk") {
  for_each_operation_with("margin", [](const Operation& operation) {
    const int64_t many = by_backend(9'000, 1'000'003);
    VariantTester tester;
    tester.check_all(make_case(operation, {{many, 0}}));
    tester.check_all(make_case(operation, {{many, 0}, {1, 5000}}));
    tester.check_all(make_case(operation, {{1, 5000}, {many, 0}}));
    Case between = make_case(operation, {{1, 4099}, {many, 0}, {1, 1}, {700, 0}, {2, 4099}});
    tester.check_all(between);
    between.op = Op::argmin;
    between.fill = int64_t{-5};
    tester.check_all(between);
  });
}

TEST_CASE("one segment over many tiles, with few and with many blocks resident") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    for (const int multiprocessors : {1, 4, 40}) {
      tester.emulate({.schedule_seed = 7U + multiprocessors, .multiprocessors = multiprocessors});
      Case test_case = make_case(
          operation, {{3, 5},
                      {1, by_backend(300'001 + (45'000 * multiprocessors), 9'000'001 + multiprocessors)},
                      {3, 5}});
      tester.check_all(test_case);
      test_case.op = Op::argmax;
      tester.check_all(test_case);
      test_case.op = Op::max;
      test_case.values = Values::uniform;
      test_case.options.exclusive = true;
      tester.check_all(test_case);
    }
  });
}

TEST_CASE("offsets that leave items out at both ends") {
  for_each_operation_with("margin", [](const Operation& operation) {
    VariantTester tester;
    for (const int64_t margin : {1, 3, 1023, 9001}) {
      for (const int64_t covered : {0, 1, 6000}) {
        Case test_case = make_exact_case(operation, "lognormal", covered + (2 * margin));
        test_case.margin = margin;
        for (const Op op : {Op::sum, Op::argmin}) {
          test_case.op = op;
          tester.check_all(test_case);
        }
        test_case.op = Op::sum;
        test_case.dtype = Dtype::i32;
        test_case.options.exclusive = true;
        tester.check_all(test_case);
      }
      Case only_empty = make_case(operation, {{5, 0}});
      only_empty.margin = margin;
      only_empty.size.items = 2 * margin;
      tester.check_all(only_empty);
    }
  });
}

TEST_CASE("short segments over many tiles, with few and with many blocks resident") {
  for_each_operation_with("keys", [](const Operation& operation) {
    VariantTester tester;
    for (const int multiprocessors : {1, 4, 40}) {
      tester.emulate({.schedule_seed = 3U + multiprocessors, .multiprocessors = multiprocessors});
      for (const char* lengths : {"const1", "giants"}) {
        tester.check_all(
            make_exact_case(operation, lengths, by_backend(100'001 + (8'000 * multiprocessors), 5'000'001)));
      }
    }
  });
}

TEST_CASE("keys that recur, are negative, or differ in their upper half only") {
  for_each_operation_with("keys", [](const Operation& operation) {
    VariantTester tester;
    for (const char* lengths : {"const1", "const4096", ragged}) {
      Case test_case = make_exact_case(operation, lengths, by_backend(33'000, 1'000'003));
      for (const RunKeys keys : {RunKeys::recurring, RunKeys::high_bits}) {
        test_case.keys = keys;
        for (const Dtype index : {Dtype::i32, Dtype::i64}) {
          test_case.index = index;
          tester.check_all(test_case);
        }
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
