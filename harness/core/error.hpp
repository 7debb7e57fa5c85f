// The harness's exceptions. `run_program` maps each to an exit status.
#pragma once

#include <stdexcept>

#include "segkit/status.hpp"

namespace segkit::harness {

/// An error in an option, a config, a case or a data file.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A failure of the GPU or of the emulator.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A device allocation failed. The device remains usable.
struct DeviceMemoryError : DeviceError {
  using DeviceError::DeviceError;
};

inline void require(const Status& status) {
  if (status.code == Status::Code::out_of_memory) throw DeviceMemoryError(status.message);
  if (!status.ok()) throw DeviceError(status.message);
}

}  // namespace segkit::harness
