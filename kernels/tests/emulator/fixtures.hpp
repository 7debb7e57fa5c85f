// The fixture of the emulator's tests.
#pragma once

#include <doctest/doctest.h>

#include <vector>

#include "device_array.hpp"
#include "segkit/gpu/gpu.hpp"

namespace segkit {

/// Applies `settings` and resets the counters. The destructor restores the default settings.
class Emulation {
 public:
  explicit Emulation(const Emulator::Settings& settings = {}) {
    emulator_.settings() = settings;
    emulator_.take_counters();
  }
  Emulation(const Emulation&) = delete;
  Emulation& operator=(const Emulation&) = delete;
  ~Emulation() { emulator_.settings() = {}; }

  Emulator::Counters take_counters() const { return emulator_.take_counters(); }

 private:
  Emulator& emulator_ = *backend().emulator();
};

}  // namespace segkit
