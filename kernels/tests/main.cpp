// The `main` of every test program.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>

/// Defined by each test program: returns false if the program needs a GPU and none is available.
bool segkit_test_can_run();

int main(int argc, char** argv) {
  constexpr int skip_return_code = 77;  // CTest's SKIP_RETURN_CODE.
  if (!segkit_test_can_run()) {
    std::puts("skipped: no GPU is available");
    return skip_return_code;
  }
  return doctest::Context(argc, argv).run();
}
