// Stream compaction: the (key, value) pairs that differ from the previous pair.
#pragma once

#include "segkit/descriptor.hpp"

namespace segkit::descriptors {

inline constexpr std::array unique_pairs_outputs{
    OutputDescriptor{.name = "keys",
                     .field = &Problem::out_keys,
                     .type_rule = TypeRule::index,
                     .size_rule = SizeRule::items,
                     .is_trimmed = true,
                     .may_overwrite = &Problem::keys},
    OutputDescriptor{.name = "values",
                     .field = &Problem::out_values,
                     .type_rule = TypeRule::value,
                     .size_rule = SizeRule::items,
                     .is_trimmed = true,
                     .may_overwrite = &Problem::values},
    count_output,
};

inline constexpr OperationDescriptor unique_pairs{
    .name = "unique_pairs",
    .index_kind = IndexKind::key_runs,
    .outputs = unique_pairs_outputs,
};

}  // namespace segkit::descriptors
