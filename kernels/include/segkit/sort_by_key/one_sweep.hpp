// Like staged_scatter.hpp, but each pass reads the keys only once. One kernel builds the histograms of all
// passes (device/radix/histogram.hpp), and each tile gets its bin offsets by decoupled look-back
// (device/radix/onesweep.hpp).
//
// The cost is waiting for earlier tiles. A tile publishes its counts before its local sort and looks back
// after it, which hides most of the wait.
//
// See Adinets and Merrill, "Onesweep: A Faster Least Significant Digit Radix Sort for GPUs", 2022.
#pragma once

#include "segkit/device/radix/onesweep.hpp"
#include "segkit/sort_by_key/detail/radix_variant.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::sort_by_key {

struct OneSweep : RadixVariant<radix::LookBackOffsets<>> {
  static constexpr Info info{.name = "one_sweep",
                             .idea = "A radix sort whose tiles get their bin offsets by look-back",
                             .reading_order = 30,
                             .reproducible = true,
                             .keeps_order = true};
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::sort_by_key
