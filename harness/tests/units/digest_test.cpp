#include "core/digest.hpp"

#include "run/input_digest.hpp"
#include "tests/fixtures.hpp"

namespace segkit::harness {

TEST_SUITE_BEGIN("digest");

TEST_CASE("digests have fixed values, because results files store them") {
  CHECK_EQ(format_digest(compute_digest("")), "48218226ff3cd4bf");
  CHECK_EQ(format_digest(compute_digest("segmented reduce!")), "df756fcbc4a4f98f");
  // Large enough to be split among threads.
  CHECK_EQ(format_digest(compute_digest(std::string(1 << 22, 'x'))), "aba7a4e5c519f92e");
}

TEST_CASE("the input digest depends on the input and not on earlier cases") {
  for (const Operation& operation : get_operations()) {
    CAPTURE(operation.name());
    Generator generator;
    InputDigester digester;
    const auto digest_case = [&](const std::string& lengths, uint64_t seed) {
      Case test_case = make_exact_case(operation, R"({"kind": "list", "lengths": )" + lengths + "}", 60);
      test_case.seed = seed;
      return digester.digest_input(generator.generate_input(test_case));
    };
    const std::string first_digest = digest_case("[1, 2, 3]", 1);
    CHECK_NE(digest_case("[2, 1, 3]", 1), first_digest);
    CHECK_NE(digest_case("[1, 2, 3]", 2), first_digest);
    CHECK_EQ(digest_case("[1, 2, 3]", 1), first_digest);
  }
}

TEST_SUITE_END();

}  // namespace segkit::harness
