// Segmented scan: the prefix reduction within each segment.
#pragma once

#include "segkit/descriptor.hpp"

namespace segkit::descriptors {

inline constexpr std::array scan_outputs{
    OutputDescriptor{.name = "values",
                     .field = &Problem::out_values,
                     .type_rule = TypeRule::result,
                     .size_rule = SizeRule::items,
                     .may_overwrite = &Problem::values},
};

inline constexpr OperationDescriptor scan{
    .name = "scan",
    .index_kind = IndexKind::offsets,
    .operators = OperatorSet::scan,
    .options = {"exclusive"},
    .outputs = scan_outputs,
};

}  // namespace segkit::descriptors
