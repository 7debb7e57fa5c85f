// The fixup kernels that `reduce`'s equal_tiles.hpp and merge_path.hpp share.
#include "segkit/reduce/detail/fixup.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::reduce {

#define SEGKIT_SHARED_FIXUPS(Item)                                                             \
  SEGKIT_SHARED_LAUNCH(launch_fixup<SingleColumnLayout<256>, Reduce<Sum<Item>, const Item*>>); \
  SEGKIT_SHARED_LAUNCH(launch_fixup<SingleColumnLayout<256>, Reduce<Min<Item>, const Item*>>); \
  SEGKIT_SHARED_LAUNCH(launch_fixup<SingleColumnLayout<256>, Reduce<Max<Item>, const Item*>>)

SEGKIT_SHARED_FIXUPS(float);
SEGKIT_SHARED_FIXUPS(double);
SEGKIT_SHARED_FIXUPS(int32_t);
SEGKIT_SHARED_FIXUPS(int64_t);

}  // namespace segkit::inline SEGKIT_BUILD::ops::reduce
