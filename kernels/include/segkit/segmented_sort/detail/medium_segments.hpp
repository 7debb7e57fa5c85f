// One block sorts one medium segment in its registers, with a bitonic network. Each length bin has its own
// launch, with just enough warps.
//
// Every compare-exchange moves the greater key to the higher index, so the padding at the end never moves.
// Warps that hold only padding skip the network.
#pragma once

#include "segkit/block/bitonic_sort.hpp"
#include "segkit/segmented_sort/detail/key_codec.hpp"
#include "segkit/segmented_sort/detail/length_bins.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort {

template <class Codec>
class MediumSegmentSorter {
  using Key = typename Codec::Key;
  static constexpr int items_per_thread = LengthBins<Key>::medium_items_per_thread;
  using ThreadKeys = RegisterArray<Key, items_per_thread>;

 public:
  static constexpr int items_per_warp = warp_size * items_per_thread;
  static constexpr size_t shared_bytes_per_warp = to_padded_index<Key>(items_per_warp) * sizeof(Key);

  __device__ explicit MediumSegmentSorter(int length)
      : length_(length), has_items_(gpu::ballot(warp_has_items(gpu::thread())) != 0) {}

  __device__ void sort(const Codec& codec) const {
    ThreadKeys keys;
    if (has_items()) keys = load(codec);
    network::bitonic_sort(keys, blockDim.x, *this);
    if (has_items()) store(codec, keys);
  }

  // The `Exchange` of `bitonic_sort`.

  __device__ bool has_items() const { return has_items_; }

  /// Between warps, keys are exchanged through shared memory.
  template <bool Reversed>
  __device__ void compare_exchange(ThreadKeys& keys, int xor_mask) const {
    if (xor_mask < warp_size) {
      if (has_items()) network::WarpExchange().compare_exchange<Reversed>(keys, xor_mask);
      return;
    }
    const int partner = gpu::thread() ^ xor_mask;
    const bool is_active = has_items_ && warp_has_items(partner);
    if (is_active) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        get_striped_storage(gpu::thread())[get_stripe_offset(i)] = keys[i];
    }
    __syncthreads();  // The partner's keys are stored before they are read.
    if (is_active) {
      network::select_min_or_max<Reversed>(gpu::thread() < partner, keys, [&](int i) {
        return get_striped_storage(partner)[get_stripe_offset(i)];
      });
    }
    __syncthreads();  // The keys are read before the next exchange overwrites them.
  }

 private:
  __device__ bool warp_has_items(uint32_t thread) const {
    return static_cast<int>(thread / warp_size) * items_per_warp < length_;
  }
  /// This thread's first item in a warp-striped arrangement.
  __device__ static int get_first_item() { return gpu::warp() * items_per_warp + gpu::lane(); }
  __device__ static int get_stripe_offset(int i) { return to_padded_index<Key>(i * warp_size); }
  __device__ static Key* get_striped_storage(uint32_t thread) {
    return gpu::get_dynamic_shared<Key>() +
           to_padded_index<Key>(thread / warp_size * items_per_warp + thread % warp_size);
  }

  __device__ ThreadKeys load(const Codec& codec) const {
    typename Codec::Value values[items_per_thread] = {};
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      if (i * warp_size < length_ - get_first_item())
        values[i] = (codec.values + get_first_item())[i * warp_size];
    }
    ThreadKeys keys;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      const Key key = codec.make_key(values[i], get_first_item() + i * warp_size);
      keys[i] = i * warp_size < length_ - get_first_item() ? key : Codec::padding;
    }
    return keys;
  }

  /// Transposes from a blocked to a warp-striped arrangement, for coalesced stores.
  __device__ void store(const Codec& codec, const ThreadKeys& keys) const {
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i)
      gpu::get_dynamic_shared<Key>()[to_padded_index<Key>(gpu::thread() * items_per_thread) + i] = keys[i];
    __syncwarp();  // The warp's keys are stored before other lanes read them.
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      if (i * warp_size < length_ - get_first_item())
        codec.store_output(get_first_item() + i * warp_size,
                           get_striped_storage(gpu::thread())[get_stripe_offset(i)]);
    }
    __syncwarp();  // The keys are read before the next segment overwrites them.
  }

  int length_;
  bool has_items_;  ///< Computed by a ballot, so that the compiler knows that it is warp-uniform.
};

/// It depends only on the lists. Once those are complete, the kernels of all bins run concurrently.
template <class Codec>
__global__ __launch_bounds__(1024) void sort_medium_segments_kernel(Codec codec, MediumSegmentLists lists,
                                                                    int list, bool lists_are_complete) {
  if (!lists_are_complete) gpu::grid_dependency_sync();
  gpu::trigger_dependent_launch();
  const Range* const segments = lists.get_list(list);
  const int64_t segment_count = lists.get_size(list);
  for (int64_t i = blockIdx.x; i < segment_count; i += gridDim.x) {
    if (gpu::thread() == 0 && i + gridDim.x < segment_count) {
      const Range next = segments[i + gridDim.x];
      gpu::prefetch(codec.values + next.begin, next.size() * sizeof(*codec.values));
    }
    MediumSegmentSorter<Codec>(segments[i].size()).sort(codec.advance(segments[i].begin));
  }
  if (blockIdx.x == 0) gpu::grid_dependency_sync();  // So that the kernels finish in order.
}

/// Returns the number of medium bins whose blocks fit in shared memory.
template <class Codec>
int count_medium_bins() {
  const size_t max_warp_count = max<size_t>(gpu::get_device_properties().shared_bytes, 64 * 1024) /
                                MediumSegmentSorter<Codec>::shared_bytes_per_warp;
  return min<int>(std::bit_width(max_warp_count), LengthBins<typename Codec::Key>::max_medium_bin_count);
}

/// The launches are programmatic. Unless `lists_are_complete`, the previous kernel is still building the
/// lists.
template <class Codec>
Status launch_medium_sorts(const Codec& codec, int64_t item_count, const MediumSegmentLists& lists,
                           bool lists_are_complete, Stream stream) {
  using Sorter = MediumSegmentSorter<Codec>;
  for (int list = 0; list < lists.list_count; ++list) {
    const int warp_count = 1 << list;
    const int64_t max_segment_count = item_count / (warp_count * Sorter::items_per_warp / 2 + 1);
    const LaunchConfig config{
        min(max_segment_count, gpu::get_device_properties().multiprocessors * warp_size / warp_count),
        warp_count * warp_size, /*programmatic_launch=*/true, warp_count * Sorter::shared_bytes_per_warp};
    SEGKIT_TRY(gpu::launch<sort_medium_segments_kernel<Codec>>(config, stream, codec, lists, list,
                                                               lists_are_complete || list > 0));
  }
  return {};
}

}  // namespace segkit::inline SEGKIT_BUILD::ops::segmented_sort
