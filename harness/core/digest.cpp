#include "core/digest.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <format>

#include "core/parallel.hpp"
#include "core/splitmix.hpp"

namespace segkit::harness {

/// Adds one hash per (word, index) pair, so the sum is independent of the partition among threads.
uint64_t compute_digest(std::string_view bytes) {
  static_assert(std::endian::native == std::endian::little);
  constexpr size_t word_bytes = sizeof(uint64_t);
  const auto hash_word = [bytes](size_t index, size_t byte_count) {
    uint64_t word = 0;
    if (byte_count > 0) std::memcpy(&word, bytes.data() + (index * word_bytes), byte_count);
    return mix_bits(word + ((index + 1) * splitmix_increment));
  };
  const auto word_count = static_cast<int64_t>(bytes.size() / word_bytes);
  std::atomic<uint64_t> sum = hash_word(word_count, bytes.size() % word_bytes);
  parallel_for(word_count, word_count, [&](int64_t begin, int64_t end) {
    uint64_t partial_sum = 0;
    for (int64_t index = begin; index < end; ++index) partial_sum += hash_word(index, word_bytes);
    sum += partial_sum;
  });
  return mix_bits(sum + bytes.size());
}

std::string format_digest(uint64_t digest) { return std::format("{:016x}", digest); }

}  // namespace segkit::harness
