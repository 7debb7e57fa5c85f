// The scans on which the textbook variants of several operations are built.
#include "segkit/scan/common/prefix_sum.hpp"
#include "segkit/scan_by_key/common/problem.hpp"

namespace segkit::inline SEGKIT_BUILD {

SEGKIT_SHARED_LAUNCH(launch_single_segment_offsets<>);
SEGKIT_SHARED_LAUNCH(launch_reduce_then_scan<Scan<Sum<int32_t>, const int32_t*>::Policy>);

#define SEGKIT_SHARED_RUN_SCANS(Item)                                                                       \
  SEGKIT_SHARED_LAUNCH(launch_reduce_then_scan<ScanByKey<Sum<Item>, const int64_t*, const Item*>::Policy>); \
  SEGKIT_SHARED_LAUNCH(launch_reduce_then_scan<ScanByKey<Min<Item>, const int64_t*, const Item*>::Policy>); \
  SEGKIT_SHARED_LAUNCH(launch_reduce_then_scan<ScanByKey<Max<Item>, const int64_t*, const Item*>::Policy>)

SEGKIT_SHARED_RUN_SCANS(float);
SEGKIT_SHARED_RUN_SCANS(double);
SEGKIT_SHARED_RUN_SCANS(int32_t);
SEGKIT_SHARED_RUN_SCANS(int64_t);

}  // namespace segkit::inline SEGKIT_BUILD
