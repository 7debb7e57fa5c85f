// The cases that scripts/stress runs under compute-sanitizer: small inputs that reach each path of each
// variant. Arrays have no guard bytes, and the workspace is uninitialized.
#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

constexpr WorkspaceState uninitialized{.contents = std::nullopt};

/// Returns the case unchanged; with 64-bit types, misalignment and all options; and with half types and
/// columns.
std::vector<Case> make_configurations(Case test_case) {
  const auto takes = [&](std::string_view axis) { return has_axis(*test_case.operation, axis); };
  std::vector<Case> test_cases{test_case};
  Case& wide = test_cases.emplace_back(test_case);
  wide.dtype = wide.index = Dtype::i64;
  wide.shift = 1;
  wide.op = list_operators(*test_case.operation).back();
  wide.options.indices = takes("indices");
  wide.options.exclusive = takes("exclusive");
  test_case.dtype = Dtype::f16;
  test_case.options.columns = 3;
  test_case.options.deterministic = takes("deterministic");
  test_cases.push_back(test_case);
  return test_cases;
}

}  // namespace

TEST_SUITE_BEGIN("sanitizers");

TEST_CASE("segments and runs, from empty to huge") {
  for_each_operation([](const Operation& operation) {
    if (Case{.operation = &operation}.has_unsorted_keys()) return;
    VariantTester tester(BoundsCheckMode::sanitizer);
    for (const auto& [lengths, items] : {std::pair{"const1", 40'001},
                                         {"uniform64", 1'001},
                                         {"lognormal", 100'003},
                                         {"empty90", 40'001},
                                         {ragged, 50'001},
                                         {"single", 40'001}}) {
      for (const Case& test_case : make_configurations(make_exact_case(operation, lengths, items)))
        tester.check_all(test_case, uninitialized);
    }
  });
}

TEST_CASE("unsorted keys, few and many, even and skewed") {
  for_each_unsorted_operation([](const Case& base_case) {
    VariantTester tester(BoundsCheckMode::sanitizer);
    for (const auto& [keys, items] : {std::pair{Keys{4}, 1'001},
                                      {Keys{700, 1}, 40'001},
                                      {Keys{70'000}, 100'003},
                                      {Keys{1 << 20, 1}, 40'001}}) {
      for (const Case& test_case : make_configurations(with_keys(base_case, keys, items)))
        tester.check_all(test_case, uninitialized);
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
