// The distribution of the segment lengths of a case.
#pragma once

#include <cstdint>
#include <vector>

namespace segkit::harness {

struct SegmentStatistics {
  int64_t segments = 0;
  int64_t empty_segments = 0;
  int64_t min_length = 0;
  int64_t max_length = 0;
  double mean_length = 0;
  double length_deviation = 0;
  /// Element 0 counts the empty segments, and element k the lengths in [2^(k-1), 2^k).
  std::vector<int64_t> length_histogram = {};
};

}  // namespace segkit::harness
