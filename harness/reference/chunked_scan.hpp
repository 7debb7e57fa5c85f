// A segmented scan on the host: sequential within chunks, with a carry-in for each chunk.
#pragma once

#include "reference/head_flags.hpp"

namespace segkit::harness {

/// The reduction of a segment's first `length` items.
template <class Reduction>
struct Prefix {
  Reduction reduction = {};
  int64_t length = 0;

  void add(const Reduction::Element* values, int64_t item) {
    reduction.add(values[item], item);
    ++length;
  }
};

/// Returns each chunk's carry-in: the prefix of the segment that is open at the start of the chunk.
template <class Reduction>
std::vector<Prefix<Reduction>> compute_carry_ins(const typename Reduction::Element* values,
                                                 const HeadFlags& heads) {
  std::vector<Prefix<Reduction>> carries(heads.chunks() + 1);
  std::vector<uint8_t> has_head(heads.chunks());
  heads.for_each_chunk([&](const HeadFlags::Chunk& chunk) {
    int64_t item = chunk.last - 1;
    while (item > chunk.first && !heads.at(item)) --item;
    has_head[chunk.index] = heads.at(item);
    Prefix<Reduction> tail;
    for (; item < chunk.last; ++item) tail.add(values, item);
    carries[chunk.index + 1] = tail;
  });
  for (int64_t chunk = 0; chunk < heads.chunks(); ++chunk) {
    if (has_head[chunk] != 0) continue;
    Prefix<Reduction> combined = carries[chunk];
    combined.reduction.append(carries[chunk + 1].reduction);
    combined.length += carries[chunk + 1].length;
    carries[chunk + 1] = combined;
  }
  return carries;
}

/// Calls `visit(item, exclusive_prefix, inclusive_prefix)` concurrently for each item.
template <class Reduction, class Visit>
void scan_segments(const Array& array, const HeadFlags& heads, const Visit& visit) {
  const auto* values = array.data<typename Reduction::Element>();
  const std::vector<Prefix<Reduction>> carries = compute_carry_ins<Reduction>(values, heads);
  heads.for_each_chunk([&](const HeadFlags::Chunk& chunk) {
    Prefix<Reduction> prefix = carries[chunk.index];
    for (int64_t item = chunk.first; item < chunk.last; ++item) {
      if (heads.at(item)) prefix = {};
      const Prefix<Reduction> exclusive_prefix = prefix;
      prefix.add(values, item);
      visit(item, exclusive_prefix, prefix);
    }
  });
}

}  // namespace segkit::harness
