// The settings and counters of the emulator, which runs the kernels on a CPU. See docs/emulator.md.
#pragma once

#include "segkit/types.hpp"

namespace segkit {

class Observer;

/// Each host thread has separate settings and counters.
class Emulator {
 public:
  struct Settings {
    uint64_t schedule_seed = 1;                ///< Determines the interleaving of blocks and threads.
    int multiprocessors = 4;                   ///< The number of SMs.
    int blocks_per_multiprocessor = 2;         ///< The maximum number of resident blocks per SM.
    size_t shared_bytes = size_t{227} * 1024;  ///< Shared memory per SM. A T4 has 64 KiB.
    Observer* observer = nullptr;              ///< Receives launch and memory events, if set.
  };

  struct Counters {
    int64_t launches = 0;
    int64_t blocks = 0;
    int64_t barriers = 0;          ///< Block barriers, once per block.
    int64_t warp_collectives = 0;  ///< Shuffles, votes and warp barriers, once per warp.
    int64_t atomics = 0;           ///< Read-modify-write operations, once per thread.
    int64_t polls = 0;             ///< Acquire and relaxed loads, once per thread.
  };

  virtual ~Emulator() = default;
  virtual Settings& settings() = 0;
  /// Returns the counters and resets them to zero.
  virtual Counters take_counters() = 0;
};

}  // namespace segkit
