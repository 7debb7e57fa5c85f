// The input of one call, in host memory.
#pragma once

#include <stdexcept>

#include "core/array.hpp"
#include "model/segment_statistics.hpp"
#include "segkit/descriptor.hpp"

namespace segkit::harness {

struct InputArray {
  InputField field;
  std::shared_ptr<const Array> array;
};

struct Input {
  Problem problem = {};  ///< Without its pointers.
  std::vector<InputArray> arrays = {};
  bool has_integer_values = false;  ///< If set, small floating-point sums must be exact.
  SegmentStatistics statistics = {};

  [[nodiscard]] const Array& array(InputField field) const {
    for (const InputArray& input : arrays) {
      if (input.field == field) return *input.array;
    }
    throw std::logic_error("the input lacks an array that the reference reads");
  }

  void replace(InputField field, const std::shared_ptr<const Array>& array) {
    for (InputArray& input : arrays) {
      if (input.field == field) input.array = array;
    }
  }
};

}  // namespace segkit::harness
