#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace segkit::harness {

void parallel_for(int64_t count, int64_t work, const std::function<void(int64_t, int64_t)>& body) {
  constexpr int64_t min_work_per_thread = 1 << 17;
  constexpr int64_t ranges_per_thread = 16;  // Ranges differ in cost, so they are scheduled dynamically.
  static const int64_t core_count = std::thread::hardware_concurrency();

  const int64_t thread_count =
      std::max<int64_t>(1, std::min({core_count, count, work / min_work_per_thread}));
  const int64_t step =
      thread_count == 1 ? count : std::max<int64_t>(1, count / (thread_count * ranges_per_thread));
  std::atomic<int64_t> next = 0;
  const auto process_ranges = [&] {
    for (int64_t begin = next.fetch_add(step); begin < count; begin = next.fetch_add(step)) {
      body(begin, std::min(count, begin + step));
    }
  };
  std::vector<std::jthread> workers;
  for (int64_t i = 1; i < thread_count; ++i) workers.emplace_back(process_ranges);
  process_ranges();
}

}  // namespace segkit::harness
