// Sizes around warp, tile and dispatch boundaries. Tile sizes differ between variants and types, so these
// tests cover every plausible boundary.
#include <set>

#include "tests/variants/variant_tester.hpp"

namespace segkit::harness {
namespace {

/// The default `radius` is 2, because a tile may count a segment's end as an item, or start at an aligned
/// address.
void add_around_multiples(std::set<int64_t>& sizes, int64_t step, int64_t last, int64_t radius = 2) {
  for (int64_t edge = step; edge <= last; edge += step) {
    for (int64_t size = edge - radius; size <= edge + radius; ++size) sizes.insert(size);
  }
}

}  // namespace

TEST_SUITE_BEGIN("sizes");

TEST_CASE("numbers of items around every tile edge") {
  for_each_fast_operation([](const Operation& operation) {
    std::set<int64_t> sizes{0};
    add_around_multiples(sizes, 1, 70, 0);
    add_around_multiples(sizes, 32, 1024);
    add_around_multiples(sizes, tile_step, largest_tile, 1);
    VariantTester tester;
    const auto check_sizes = [&](const char* lengths, Dtype dtype, Dtype index) {
      Case test_case = make_exact_case(operation, lengths, 0);
      test_case.dtype = dtype;
      test_case.index = index;
      for (const int64_t items : sizes) {
        test_case.size.items = items;
        tester.check_all(test_case);
      }
    };
    check_sizes("single", Dtype::f32, Dtype::i32);
    check_sizes("uniform64", Dtype::f32, Dtype::i32);
    check_sizes("uniform64", Dtype::i64, Dtype::i64);
    check_sizes("uniform64", Dtype::f16, Dtype::i32);
  });
}

TEST_CASE("no items, with every reduction and type") {
  for_each_operation([](const Operation& operation) {
    VariantTester tester;
    for (const Case& test_case : with_every_op_and_type(make_exact_case(operation, "single", 0)))
      tester.check_all(test_case);
  });
}

TEST_CASE("numbers of items around the powers of two, where dispatch changes") {
  for_each_fast_operation([](const Operation& operation) {
    VariantTester tester;
    for (const char* lengths : {"const4096", "lognormal"}) {
      Case test_case = make_exact_case(operation, lengths, 0);
      for (int power = 14; power <= by_backend(18, 24); ++power) {
        for (const int step : {-1, 0, 1}) {
          test_case.size.items = (int64_t{1} << power) + step;
          tester.check_all(test_case);
        }
      }
    }
  });
}

TEST_SUITE_END();

}  // namespace segkit::harness
