// The textbook scatter: one thread per item, and one global atomic on its key's accumulator. Float results
// have double accumulators (detail/atomic_ops.hpp), because adding 1 to a float has no effect beyond 2^24.
//
// It is fastest with enough keys that atomics rarely contend, but few enough that the accumulators stay in
// L2. Atomics on one address serialize, so it collapses on few keys and on any hot key.
#pragma once

#include "segkit/scatter_reduce/detail/accumulators.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

template <class Values, class AtomicOp>
__global__ void global_atomic_kernel(Elements<Values> elements, AtomicOp op,
                                     typename AtomicOp::Accumulator* accumulators) {
  const int64_t item = gpu::grid_thread();
  if (item >= elements.count) return;
  const uint32_t key = elements.get_output_index(item);
  if (!elements.check_output_index(key)) return;
  const typename AtomicOp::Accumulator value = op.transform(load_element(elements.values, item), item, key);
  atomic_combine(typename AtomicOp::Monoid(), &accumulators[key], value);  // For a sum, one `atomicAdd`.
}

struct GlobalAtomics : AtomicVariant<GlobalAtomics> {
  static constexpr Info info{.name = "global_atomics",
                             .idea = "One global atomic per item",
                             .reading_order = 10,
                             .reproducible = false,
                             .keeps_order = false};
  static constexpr int block_threads = 256;

  static constexpr bool supports(const Shape& shape) { return is_plain(shape) && supports_atomics(shape); }

  template <class Values, class AtomicOp>
  static Status launch_accumulate(const Elements<Values>& elements, AtomicOp op,
                                  typename AtomicOp::Accumulator* accumulators, Stream stream) {
    const LaunchConfig config{ceil_div(elements.count, block_threads), block_threads};
    return gpu::launch<global_atomic_kernel<Values, AtomicOp>>(config, stream, elements, op, accumulators);
  }
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
