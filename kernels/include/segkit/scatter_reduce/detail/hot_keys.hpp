// Heavy-hitter detection: finds the frequent keys of a range of items from a sample, and gives each 16
// replicated accumulators in shared memory.
//
// Each round hashes the sampled keys into its own 32 slots, and stores the most frequent key of each slot, if
// that is frequent enough. The remaining samples are rehashed in the next round, until a round finds no hot
// key or `max_rounds` is reached. A lookup costs one shared-memory read per round that found a hot key, so it
// reads nothing if the keys are uniform.
#pragma once

#include "segkit/block/histogram.hpp"
#include "segkit/operators/atomic.hpp"
#include "segkit/scatter_reduce/detail/elements.hpp"
#include "segkit/warp/reduce.hpp"

namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce {

template <class Monoid>
class HotKeys {
  static constexpr int max_rounds = 4;
  static constexpr int slot_count = max_rounds * warp_size;
  /// A key that is sampled fewer times than this may have repeated by chance.
  static constexpr uint32_t min_hot_key_occurrences = 4;

 public:
  /// One sample per thread, and one warp per slot of a round.
  static constexpr int block_threads = sample_count;
  static constexpr int replica_count = 16;
  using Accumulator = typename Monoid::Value;

  struct Storage {
    Accumulator accumulators[slot_count * replica_count];
    uint32_t keys[slot_count];                    ///< [round][slot]: the hot key, or `no_key`.
    uint32_t slot_samples[warp_size][warp_size];  ///< [slot]: up to 32 of the samples that hash to the slot.
    uint32_t slot_sample_counts[warp_size];       ///< [slot]: all samples that hash to the slot.
  };

  /// No key is hot until `detect_hot_keys` is called.
  __device__ explicit HotKeys(Storage& storage)
      : storage_(storage), table_{storage.accumulators, replica_count} {}

  /// Block-wide. `sample` is a key or `no_key`. Every key already has `table_replica_count` accumulators in a
  /// table, so the threshold for a hot key is `min_hot_key_occurrences * max(table_replica_count, 1)`
  /// samples.
  __device__ void detect_hot_keys(uint32_t sample, int table_replica_count) {
    while (round_count_ < max_rounds &&
           run_hash_round(sample, min_hot_key_occurrences * max(table_replica_count, 1))) {
      if (storage_.keys[round_count_ * warp_size + hash_key(sample, round_count_)] == sample) sample = no_key;
      ++round_count_;
    }
    if (round_count_ == 0) return;
    table_.clear(round_count_ * warp_size);
    __syncthreads();  // The accumulators are cleared before the first atomic.
  }

  /// Returns -1 unless `key` is hot.
  __device__ int find_slot(uint32_t key) const {
    int slot = -1;
#pragma unroll 1
    for (int round = 0; round < round_count_; ++round) {
      const int candidate = round * warp_size + hash_key(key, round);
      if (storage_.keys[candidate] == key) slot = candidate;
    }
    return slot;
  }

  /// Returns this thread's replica.
  __device__ Accumulator* get_accumulator(int slot) const { return table_.get_bin(slot); }

  /// Block-wide: combines each hot key's replicas into `destination[key]`.
  __device__ void flush(Accumulator* destination) const {
    if (round_count_ == 0) return;
    __syncthreads();  // All atomics on the replicas are complete.
    const uint32_t key = gpu::thread() < round_count_ * warp_size ? storage_.keys[gpu::thread()] : no_key;
    if (key != no_key)
      atomic_combine(Monoid(), destination + key, table_.reduce_replicas(gpu::thread(), Monoid()));
  }

 private:
  /// A multiplicative hash to 5 bits, with another multiplier in each round.
  __device__ static int hash_key(uint32_t key, int round) {
    return key * (0x9e3779b9U + round * 0x4cf5ad42U) >> 27;
  }

  /// Block-wide: returns whether any slot has a key with an estimated `threshold` samples or more.
  __device__ bool run_hash_round(uint32_t sample, uint32_t threshold) {
    if (gpu::thread() < warp_size) storage_.slot_sample_counts[gpu::thread()] = 0;
    __syncthreads();  // The counts are cleared, and an earlier `flush` has read `keys`.
    if (sample != no_key) {
      const uint32_t index =
          gpu::atomic_add(&storage_.slot_sample_counts[hash_key(sample, round_count_)], 1U);
      if (index < warp_size) storage_.slot_samples[hash_key(sample, round_count_)][index] = sample;
    }
    __syncthreads();  // All samples are stored before warp w reads those of slot w.
    const uint32_t slot_size = storage_.slot_sample_counts[gpu::warp()];
    const bool has_sample = gpu::lane() < int64_t{slot_size};
    const uint32_t key = has_sample ? storage_.slot_samples[gpu::warp()][gpu::lane()] : no_key;
    const uint64_t peer_count = __popc(gpu::match_any<32>(key));
    // The mode of the stored samples, with its count in the upper word.
    const uint64_t mode =
        warp_reduce(MinMaxOp<uint64_t, Extremum::max>(), has_sample ? peer_count << 32 | key : 0);
    const uint32_t mode_count = mode >> 32;
    // If the slot had over 32 samples, `mode_count * slot_size / 32` estimates the mode's count among all of
    // them.
    const bool is_hot = mode_count >= min_hot_key_occurrences &&
                        mode_count * max(slot_size, warp_size) >= threshold * warp_size;
    if (gpu::lane() == 0) storage_.keys[round_count_ * warp_size + gpu::warp()] = is_hot ? mode : no_key;
    return __syncthreads_or(is_hot);
  }

  Storage& storage_;
  SharedHistogram<Accumulator> table_;
  int round_count_ = 0;  ///< The rounds that found a hot key.
};

}  // namespace segkit::inline SEGKIT_BUILD::ops::scatter_reduce
