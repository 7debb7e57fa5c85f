// The `main` of every example.
#include <iostream>

#include "example.hpp"

int main() try {
  constexpr int skip_return_code = 77;  // CTest's SKIP_RETURN_CODE.
  segkit::Device device;
  if (const segkit::Status status = segkit::backend().describe(device); !status.ok()) {
    std::cout << "skipped: " << status.message << "\n";
    return skip_return_code;
  }
  const bool is_correct = run_example();
  std::cout << device.name << ": the result is " << (is_correct ? "correct" : "INCORRECT") << "\n";
  return is_correct ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
