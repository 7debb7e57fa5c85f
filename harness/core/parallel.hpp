// A parallel loop on the host.
#pragma once

#include <cstdint>
#include <functional>

namespace segkit::harness {

/// Calls `body(begin, end)` concurrently on ranges that cover [0, count). `work` estimates how many array
/// elements the loop accesses; a small loop runs on the calling thread.
void parallel_for(int64_t count, int64_t work, const std::function<void(int64_t, int64_t)>& body);

}  // namespace segkit::harness
