// One of the parts that `--shard` splits a sweep into.
#pragma once

#include <cstdint>

namespace segkit::harness {

/// Cases are assigned round-robin. Adjacent cases have similar sizes, so the shards are balanced.
struct Shard {
  static constexpr int64_t max_count = 100'000;

  int64_t number = 1;  ///< From 1 to `count`.
  int64_t count = 1;

  /// Returns the index in the full sweep of the shard's case number `index`.
  [[nodiscard]] int64_t get_sweep_index(int64_t index) const { return (index * count) + number - 1; }
};

}  // namespace segkit::harness
