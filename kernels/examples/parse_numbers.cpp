// A custom, non-commutative operator: concatenates decimal digits into numbers.
#include "example.hpp"
#include "segkit/reduce/auto.hpp"

namespace {

struct Digits {
  int value;
  int scale;  ///< 10 to the power of the digit count.
};

struct Append {
  __device__ Digits operator()(Digits left, Digits right) const {
    return {left.value * right.scale + right.value, left.scale * right.scale};
  }
};

}  // namespace

bool run_example() {
  const DeviceArray<Digits> digits{{4, 10}, {2, 10}, {1, 10}, {7, 10}, {2, 10}, {9, 10}};
  const DeviceArray<int> offsets{0, 2, 2, 6};
  DeviceArray<Digits> numbers(3);

  const segkit::Fold append{Append{}, /*identity=*/Digits{0, 1}};
  const segkit::Reduce problem{append,         digits.data(),  digits.size(),
                               offsets.data(), numbers.size(), numbers.data()};
  const DeviceArray<char> workspace(segkit::workspace_bytes(problem));
  require(segkit::launch(problem, {workspace.data(), workspace.bytes()}));

  const std::vector<Digits>& result = numbers.read();
  return result[0].value == 42 && result[1].value == 0 && result[2].value == 1729;
}
