// Stable sort of the values within each segment.
#pragma once

#include "segkit/descriptor.hpp"

namespace segkit::descriptors {

inline constexpr std::array segmented_sort_outputs{
    OutputDescriptor{.name = "values",
                     .field = &Problem::out_values,
                     .type_rule = TypeRule::value,
                     .size_rule = SizeRule::items},
    indices_output,
};

inline constexpr OperationDescriptor segmented_sort{
    .name = "segmented_sort",
    .index_kind = IndexKind::offsets,
    .options = {"indices", "descending"},
    .outputs = segmented_sort_outputs,
};

}  // namespace segkit::descriptors
