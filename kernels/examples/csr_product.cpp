// Sparse matrix-vector multiplication (SpMV) in CSR format. Each row is a segment, and a load functor
// computes the products on the fly.
#include "example.hpp"
#include "segkit/reduce/auto.hpp"

namespace {

struct Products {
  const float* entries;
  const int* columns;
  const float* x;

  __device__ float operator()(int64_t i) const { return entries[i] * x[columns[i]]; }
};

}  // namespace

bool run_example() {
  // 1 0 2
  // 0 0 0
  // 3 4 5
  const DeviceArray<float> entries{1, 2, 3, 4, 5};
  const DeviceArray<int> columns{0, 2, 0, 1, 2};
  const DeviceArray<int> rows{0, 2, 2, 5};
  const DeviceArray<float> x{100, 10, 1};
  DeviceArray<float> y(3);

  const Products products{entries.data(), columns.data(), x.data()};
  const segkit::Reduce problem{segkit::Sum<float>{}, products, entries.size(),
                               rows.data(),          y.size(), y.data()};
  const DeviceArray<char> workspace(segkit::workspace_bytes(problem));
  require(segkit::launch(problem, {workspace.data(), workspace.bytes()}));

  return y.read() == std::vector<float>{102, 0, 345};
}
