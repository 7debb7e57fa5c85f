// Identifies the input of a case, so that `report` and `compare` never combine rows of different inputs.
#pragma once

#include <map>

#include "model/input.hpp"

namespace segkit::harness {

class InputDigester {
 public:
  /// Returns the digest of all of `input.arrays`. Arrays that the previous input had too are not read again.
  std::string digest_input(const Input& input);

 private:
  std::map<uint64_t, uint64_t> digest_by_version_;
};

}  // namespace segkit::harness
