// `Backend::copy` is synchronous.
#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <algorithm>

#include "device_array.hpp"

namespace segkit {

TEST_SUITE_BEGIN("copy");

TEST_CASE("a copy to the device has completed when it returns") {
  for (const size_t bytes : {size_t{1} << 10, size_t{1} << 20, size_t{1} << 28}) {
    CAPTURE(bytes);
    const std::vector<char> pageable(bytes, 1);
    const DeviceArray<char> source(bytes);
    DeviceArray<char> destination(bytes);
    require(backend().copy(source.data(), pageable.data(), bytes));
    CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
    require(backend().copy(destination.data(), source.data(), bytes));
    CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
    CHECK(std::ranges::equal(destination.read(), pageable));
  }
}

TEST_SUITE_END();

}  // namespace segkit
