// The kernels of `group_by_key` that `scatter_reduce`'s group_first.hpp launches too.
#include "segkit/group_by_key/auto.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::group_by_key {

SEGKIT_SHARED_LAUNCH(launch_clamp_keys<>);
SEGKIT_SHARED_LAUNCH(launch_search_offsets<int32_t>);
SEGKIT_SHARED_LAUNCH(launch_search_offsets<int64_t>);
SEGKIT_SHARED_LAUNCH(launch_refine_offsets<int32_t>);
SEGKIT_SHARED_LAUNCH(launch_refine_offsets<int64_t>);

}  // namespace segkit::inline SEGKIT_BUILD::ops::group_by_key

namespace segkit::inline SEGKIT_BUILD {

SEGKIT_SHARED_LAUNCH(ops::sort_by_key::launch_rank_sort<uint32_t>);
SEGKIT_SHARED_LAUNCH(launch_key_validation<ops::group_by_key::AllKeysGrouped<int32_t>>);
SEGKIT_SHARED_LAUNCH(launch_key_validation<ops::group_by_key::AllKeysGrouped<int64_t>>);

}  // namespace segkit::inline SEGKIT_BUILD
