// Gathers or scatters records of any size by a permutation, moving each record once.
#pragma once

#include "segkit/core/int_array.hpp"
#include "segkit/core/records.hpp"
#include "segkit/core/vector_access.hpp"

namespace segkit::inline SEGKIT_BUILD {

/// `output[i] = input[sources[i]]`.
struct GatherMap {
  static constexpr bool is_gather = true;

  AnyIntArray sources;

  template <int Count>
  __device__ void map_indices(RegisterArray<uint64_t, Count>& indices) const {
    sources.visit<uint32_t, uint64_t>([&](const auto* typed_sources) {
#pragma unroll
      for (int i = 0; i < Count; ++i) indices[i] = typed_sources[indices[i]];
    });
  }
};

/// `output[second[first[i]]] = input[i]`, or `output[first[i]] = input[i]` if `second` is null.
struct ScatterMap {
  static constexpr bool is_gather = false;

  const uint32_t* first;
  const uint32_t* second;

  template <int Count>
  __device__ void map_indices(RegisterArray<uint64_t, Count>& indices) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) indices[i] = first[indices[i]];
    if (second == nullptr) return;
#pragma unroll
    for (int i = 0; i < Count; ++i) indices[i] = second[indices[i]];
  }
};

inline constexpr int permute_block_threads = 256;
inline constexpr int permute_words_per_thread = 8;

/// Threads are striped over the words of the unpermuted side, across record boundaries, so those accesses are
/// coalesced.
template <class Word, class Map>
__global__ __launch_bounds__(permute_block_threads) void permute_kernel(const Word* input, Word* output,
                                                                        Map map, int64_t record_count,
                                                                        uint32_t words_per_record) {
  constexpr int block_threads = permute_block_threads;
  constexpr int words_per_thread = permute_words_per_thread;
  const int64_t first_word = int64_t{blockIdx.x} * block_threads * words_per_thread + gpu::thread();
  RegisterArray<uint64_t, words_per_thread> records;
  RegisterArray<uint32_t, words_per_thread> words_in_record;
  int64_t record = first_word / words_per_record;
  uint32_t word = first_word - record * words_per_record;
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    records[i] = min(record, record_count - 1);
    words_in_record[i] = word;
    word += block_threads % words_per_record;
    record += block_threads / words_per_record + (word >= words_per_record);
    if (word >= words_per_record) word -= words_per_record;
  }
  const auto get_striped_index = [&](int i) { return first_word + i * block_threads; };
  const auto get_mapped_index = [&](int i) { return records[i] * words_per_record + words_in_record[i]; };

  RegisterArray<Word, words_per_thread> thread_words;
  if constexpr (Map::is_gather) map.map_indices(records);
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) thread_words[i] = input[get_mapped_index(i)];
  if constexpr (!Map::is_gather) map.map_indices(records);
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    if (get_striped_index(i) < record_count * words_per_record)
      output[Map::is_gather ? get_striped_index(i) : get_mapped_index(i)] = thread_words[i];
  }
}

/// `Map` is `GatherMap` or `ScatterMap`. The launch is not programmatic: overlapping a radix pass makes a
/// gather up to a third slower.
template <class Map>
Status launch_permute(const Records& records, Map map, int64_t record_count, Stream stream) {
  const auto launch_with_word = [&]<class Word>(Word) {
    const uint32_t words_per_record = records.record_bytes / sizeof(Word);
    const LaunchConfig config{
        ceil_div(record_count * words_per_record, permute_block_threads * permute_words_per_thread),
        permute_block_threads};
    return gpu::launch<permute_kernel<Word, Map>>(config, stream, static_cast<const Word*>(records.input),
                                                  static_cast<Word*>(records.output), map, record_count,
                                                  words_per_record);
  };
  switch (records.get_vector_width()) {
    case 16: return launch_with_word(Vec128{});
    case 8: return launch_with_word(uint64_t{});
    case 4: return launch_with_word(uint32_t{});
    case 2: return launch_with_word(uint16_t{});
    default: return launch_with_word(uint8_t{});
  }
}

}  // namespace segkit::inline SEGKIT_BUILD
