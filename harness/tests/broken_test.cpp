// The emulator and the checker detect each broken variant with every schedule seed.
#include "compile.hpp"
#include "operations/reduce.hpp"
#include "run/checker.hpp"
#include "segkit/reduce/detail/type_dispatch.hpp"
#include "tests/broken_variants.hpp"
#include "tests/fixtures.hpp"

namespace segkit::harness {
namespace {

constexpr int seed_count = 50;

/// Returns the checker's error message for `V` with each seed.
template <class V>
std::vector<std::string> collect_errors() {
  const Case test_case = make_reduce_case("const256", int64_t{61} * 256);
  Generator generator;
  const Input input = generator.generate_input(test_case);
  Checker checker;
  checker.compute_reference(*test_case.operation, input);
  DeviceCase device_case(get_platform().backend);
  device_case.load(*test_case.operation, input);

  std::vector<std::string> error_messages;
  for (uint64_t seed = 1; seed <= seed_count; ++seed) {
    get_platform().backend.emulator()->settings() = {.schedule_seed = seed};
    device_case.prepare_launch({make_variant<descriptors::reduce, ops::reduce::TypeDispatch, V>()});
    device_case.launch_to_check();
    error_messages.push_back(checker.validate(device_case).error_message);
  }
  return error_messages;
}

template <template <bool Broken> class V>
void check_correct_and_broken(const std::string& expected_error) {
  for (const std::string& error_message : collect_errors<V<false>>()) CHECK_EQ(error_message, "");
  for (const std::string& error_message : collect_errors<V<true>>())
    CHECK_CONTAINS(error_message, expected_error);
}

}  // namespace

TEST_SUITE_BEGIN("broken");

TEST_CASE("a missing barrier is detected") { check_correct_and_broken<tests::MissingBarrier>("of 61 wrong"); }

TEST_CASE("a missing wait for an asynchronous copy is detected") {
  check_correct_and_broken<tests::MissingWait>("61 of 61 wrong");
}

TEST_CASE("a look-back that does not wait is detected") {
  check_correct_and_broken<tests::LookBackWithoutWait>("of 61 wrong");
}

TEST_CASE("a write past the end is detected") {
  check_correct_and_broken<tests::WritePastTheEnd>("wrote past the end of the output");
}

TEST_SUITE_END();

}  // namespace segkit::harness
