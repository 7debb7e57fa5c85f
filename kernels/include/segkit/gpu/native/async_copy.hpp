// Asynchronous copies from global to shared memory, which bypass registers. sm_90 copies a range with one TMA
// instruction (`cp.async.bulk`), sm_80 uses `cp.async` per thread, and sm_75 falls back to loads and stores.
#pragma once

#include "segkit/gpu/native/device.hpp"

namespace segkit::inline native::gpu {

/// One warp of a block constructs it, issues copies, and calls `wait` once. The destination is undefined
/// until then, and visible to other warps after the next `__syncthreads()`.
class AsyncCopy {
 public:
  /// With `evict_first`, the source lines are evicted from L2 first, which keeps the outputs cached.
  __device__ explicit AsyncCopy(bool evict_first) : evict_first_(evict_first) {
#if __CUDA_ARCH__ >= 900
    SEGKIT_SHARED(uint64_t, barrier, 1);
    barrier_ = to_shared_address(barrier);
    if (lane() != 0) return;
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier_) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // The TMA must see the mbarrier.
#endif
  }

  /// Copies 4, 8 or 16 aligned bytes per thread.
  template <int Bytes>
  __device__ void copy(void* shared, const void* global) const {
    static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to_shared_address(shared)), "l"(global),
                 "n"(Bytes)
                 : "memory");
#else
    using Word = std::conditional_t<Bytes == 4, uint32_t, std::conditional_t<Bytes == 8, uint2, uint4> >;
    *static_cast<Word*>(shared) = __ldg(static_cast<const Word*>(global));
#endif
  }

  /// Copies `count` 16-byte vectors per thread. They are `pitch` bytes apart in global memory, and 32 vectors
  /// apart in shared memory.
  __device__ void copy_strided(void* shared, const void* global, int64_t pitch, int count) const {
    auto* destination = static_cast<uint4*>(shared);
    const auto* source = static_cast<const char*>(global);
#pragma unroll 8
    for (int i = 0; i < count; ++i, destination += warp_size, source += pitch) {
#if __CUDA_ARCH__ >= 800
      asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(
                       to_shared_address(destination)),
                   "l"(source), "l"(make_cache_policy())
                   : "memory");
#else
      *destination = __ldg(reinterpret_cast<const uint4*>(source));
#endif
    }
  }

  /// Copies a contiguous range. All lanes pass the same arguments, which are multiples of 16 bytes.
  __device__ void copy_bulk(void* shared, const void* global, int bytes) const {
#if __CUDA_ARCH__ >= 900
    if (lane() != 0 || bytes == 0) return;
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(barrier_), "r"(bytes) : "memory");
    const uint32_t destination = to_shared_address(shared);
    if (evict_first_) {
      asm volatile(
          "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, "
          "[%3], %4;" ::"r"(destination),
          "l"(global), "r"(bytes), "r"(barrier_), "l"(make_cache_policy())
          : "memory");
    } else {
      asm volatile(
          "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
              destination),
          "l"(global), "r"(bytes), "r"(barrier_)
          : "memory");
    }
#else
    copy_strided(static_cast<uint4*>(shared) + lane(), static_cast<const uint4*>(global) + lane(),
                 warp_size * 16, (bytes / 16 - lane() + warp_size - 1) / warp_size);
#endif
  }

  __device__ void wait() const {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
#if __CUDA_ARCH__ >= 900
    if (lane() != 0) return;
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier_) : "memory");
    for (uint32_t done = 0; done == 0;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(barrier_)
                   : "memory");
    }
    asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier_)
                 : "memory");  // The block may initialize it again.
#endif
  }

 private:
  __device__ static int lane() { return threadIdx.x % warp_size; }
  __device__ static uint32_t to_shared_address(const void* pointer) {
    return __cvta_generic_to_shared(pointer);
  }

#if __CUDA_ARCH__ >= 800
  __device__ uint64_t make_cache_policy() const {
    uint64_t evict_first_policy = 0;
    uint64_t evict_normal_policy = 0;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(evict_first_policy));
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(evict_normal_policy));
    return evict_first_ ? evict_first_policy : evict_normal_policy;
  }
#endif

  bool evict_first_;
  uint32_t barrier_ = 0;
};

}  // namespace segkit::inline native::gpu
