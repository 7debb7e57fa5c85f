// The cases that a command line selects from its config.
#pragma once

#include "cli/commands.hpp"
#include "run/plan.hpp"

namespace segkit::harness {

struct Selection {
  /// Applies the overrides, then the filter, then the shard. Prints the notices of the config's data files.
  Selection(const Options& options, const Platform& platform, const Console& console);

  /// Prints the device. On the emulator, also scales the cases down and prints the limits.
  void print_header(const Options& options, const Device& device, const Console& console);

  Config config;
  std::vector<PlannedCase> planned_cases;
};

}  // namespace segkit::harness
