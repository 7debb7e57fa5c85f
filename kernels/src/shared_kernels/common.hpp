// The kernels that several operations launch.
#include "segkit/core/validation.hpp"
#include "segkit/device/clear.hpp"
#include "segkit/device/merge_path/partition.hpp"
#include "segkit/device/permute.hpp"
#include "segkit/device/remap_indices.hpp"

namespace segkit::inline SEGKIT_BUILD {

SEGKIT_SHARED_LAUNCH(launch_offset_validation<>);
SEGKIT_SHARED_LAUNCH(launch_key_validation<NeverSkip>);
SEGKIT_SHARED_LAUNCH(launch_clear_words<>);
SEGKIT_SHARED_LAUNCH(launch_partition<>);
SEGKIT_SHARED_LAUNCH(launch_permute<GatherMap>);
SEGKIT_SHARED_LAUNCH(launch_permute<ScatterMap>);
SEGKIT_SHARED_LAUNCH(launch_index_remap<>);

}  // namespace segkit::inline SEGKIT_BUILD
