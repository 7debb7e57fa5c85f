// Segmented scan within each run of equal keys.
#pragma once

#include "segkit/descriptor.hpp"

namespace segkit::descriptors {

inline constexpr std::array scan_by_key_outputs{
    OutputDescriptor{.name = "values",
                     .field = &Problem::out_values,
                     .type_rule = TypeRule::result,
                     .size_rule = SizeRule::items,
                     .may_overwrite = &Problem::values},
};

inline constexpr OperationDescriptor scan_by_key{
    .name = "scan_by_key",
    .index_kind = IndexKind::key_runs,
    .operators = OperatorSet::scan,
    .options = {"exclusive"},
    .outputs = scan_by_key_outputs,
};

}  // namespace segkit::descriptors
