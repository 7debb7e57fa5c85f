// Each block reads its tile of one buffer and writes its tile of another with coalesced 16-byte accesses, so
// that reads and writes advance through memory together, as in a real operation.
#include <algorithm>

#include "core/cuda_status.hpp"
#include "core/error.hpp"
#include "timing/floor.hpp"

namespace segkit::harness {
namespace {

/// Tiles consist of complete cache lines, so that no two blocks access the same line.
constexpr size_t line_bytes = 128;
constexpr size_t vectors_per_line = line_bytes / sizeof(uint4);

constexpr size_t ceil_div(size_t total, size_t part) { return (total + part - 1) / part; }

/// A buffer that is partitioned evenly among the blocks.
struct TiledBuffer {
  static constexpr unsigned fraction_bits = 20;

  uint4* vectors;
  size_t lines;
  size_t lines_per_block;  ///< In fixed point, which saves each thread a division.

  TiledBuffer(uint4* memory, size_t line_count, size_t blocks)
      : vectors(memory), lines(line_count), lines_per_block(ceil_div(line_count << fraction_bits, blocks)) {}

  [[nodiscard]] __device__ size_t get_tile_start(size_t block) const {
    const size_t line = block * lines_per_block >> fraction_bits;
    return (line < lines ? line : lines) * vectors_per_line;
  }
  [[nodiscard]] __device__ uint4* get_tile() const { return vectors + get_tile_start(blockIdx.x); }
  [[nodiscard]] __device__ unsigned get_tile_size() const {
    return static_cast<unsigned>(get_tile_start(blockIdx.x + 1) - get_tile_start(blockIdx.x));
  }
};

/// With `EvictFirst`, the input passes through L2 without evicting the output, so the part of the output that
/// fits in L2 never waits for DRAM. A variant can use that hint, so the floor must too.
template <unsigned Threads, unsigned VectorsPerThread, bool EvictFirst>
__global__ void __launch_bounds__(Threads) streaming_kernel(TiledBuffer in, TiledBuffer out) {
  const auto load = [](const uint4* vector) { return EvictFirst ? __ldcs(vector) : *vector; };
  const uint4* source = in.get_tile();
  const unsigned reads = in.get_tile_size();
  uint4 loaded[VectorsPerThread];  // All loads are in flight before the first is used.
#pragma unroll
  for (unsigned i = 0; i < VectorsPerThread; ++i) {
    const unsigned index = (i * Threads) + threadIdx.x;
    loaded[i] = index < reads ? load(source + index) : uint4{};
  }

  uint4* target = out.get_tile();
  const unsigned writes = out.get_tile_size();
  unsigned digest = 0;
#pragma unroll
  for (unsigned i = 0; i < VectorsPerThread; ++i) {
    const unsigned index = (i * Threads) + threadIdx.x;
    if (index < writes) target[index] = loaded[i];
    digest ^= loaded[i].x ^ loaded[i].y ^ loaded[i].z ^ loaded[i].w;
  }
  // Almost never true, but prevents the compiler from eliminating the loads.
  if (digest == 0x5E6B17A5) out.vectors->x = digest;
}

template <unsigned Threads, unsigned VectorsPerThread, bool EvictFirst = false>
Work make_streaming_kernel(void* memory, Traffic traffic) {
  constexpr size_t lines_per_tile = size_t{Threads} * VectorsPerThread / vectors_per_line;
  const size_t lines_in = ceil_div(traffic.read, line_bytes);
  const size_t lines_out = ceil_div(traffic.written, line_bytes);
  const size_t blocks = ceil_div(std::max({lines_in, lines_out, size_t{1}}), lines_per_tile);
  const TiledBuffer in(static_cast<uint4*>(memory), lines_in, blocks);
  const TiledBuffer out(in.vectors + (lines_in * vectors_per_line), lines_out, blocks);
  return [=] {
    streaming_kernel<Threads, VectorsPerThread, EvictFirst>
        <<<static_cast<unsigned>(blocks), Threads>>>(in, out);
    require(to_status(cudaGetLastError()));
  };
}

}  // namespace

size_t get_streaming_bytes(Traffic traffic) { return traffic.read + traffic.written + (2 * line_bytes); }

std::vector<Work> make_streaming_kernels(void* memory, Traffic traffic) {
  return {make_streaming_kernel<256, 4>(memory, traffic),
          make_streaming_kernel<256, 8>(memory, traffic),
          make_streaming_kernel<512, 4>(memory, traffic),
          make_streaming_kernel<256, 2>(memory, traffic),
          make_streaming_kernel<256, 1>(memory, traffic),
          make_streaming_kernel<256, 2, true>(memory, traffic),
          make_streaming_kernel<256, 4, true>(memory, traffic)};
}

}  // namespace segkit::harness
