// Checks that the emulator's schedules drive a decoupled look-back through all of its states. Otherwise the
// tests of the variants would not cover those states.
#include "fixtures.hpp"
#include "segkit/device/lookback/decoupled.hpp"
#include "segkit/device/lookback/tile_scheduler.hpp"

namespace segkit {
namespace {

/// Concatenates adjacent ranges of tiles. An inclusive prefix begins at tile 0, so any other range that ends
/// at `tile_index` consists of aggregates only. `*depth` records the length of the longest such range.
struct ConcatenateRanges {
  int64_t tile_index;
  int64_t* depth;

  static Range identity() { return {0, 0}; }

  Range operator()(Range left, Range right) const {
    if (right.begin > 0 && right.end == tile_index) *depth = max(*depth, right.size());
    if (left.size() == 0) return right;
    if (right.size() == 0) return left;
    return left.end == right.begin ? Range{left.begin, right.end} : Range{-2, -1};
  }
};

__global__ void lookback_kernel(TileScheduler<LookBack<Range>> scheduler, Range* prefixes, int64_t* depths) {
  const int64_t tile_index = scheduler.acquire_first_tile();
  for (int phase = 0; phase < 3; ++phase) __syncthreads();  // Simulates a tile's load and scan.
  prefixes[tile_index] = scheduler.tile_state().compute_exclusive_prefix(
      ConcatenateRanges{tile_index, &depths[tile_index]}, tile_index, {tile_index, tile_index + 1},
      /*has_segment_boundary=*/false);
}

struct ReachedStates {
  bool invalid_descriptor = false;
  bool aggregate_only = false;
  bool second_window = false;
};

ReachedStates run_lookback(const Emulator::Settings& settings) {
  constexpr int64_t tile_count = 300;
  const Emulation emulation(settings);
  std::vector<char> workspace(Arena::get_required_bytes<TileScheduler<LookBack<Range>>>(tile_count));
  Arena arena(workspace.data());
  const TileScheduler<LookBack<Range>> scheduler(arena, tile_count);
  std::vector<Range> prefixes(tile_count);
  std::vector<int64_t> depths(tile_count);
  require(scheduler.launch_reset(nullptr));
  require(gpu::launch<lookback_kernel>({tile_count, warp_size}, nullptr, scheduler, prefixes.data(),
                                       depths.data()));

  constexpr int polls_per_predecessor =
      2 * TileDescriptors<Range>::words_per_descriptor;  // An aggregate and a prefix.
  ReachedStates reached;
  int mismatch_count = 0;
  int64_t polls_without_waiting = 0;
  for (int64_t tile_index = 0; tile_index < tile_count; ++tile_index) {
    mismatch_count += prefixes[tile_index].begin != 0 || prefixes[tile_index].end != tile_index;
    reached.aggregate_only |= depths[tile_index] > 0;
    reached.second_window |= depths[tile_index] >= warp_size;
    polls_without_waiting +=
        min((depths[tile_index] / warp_size + 1) * warp_size, tile_index) * polls_per_predecessor;
  }
  CHECK_EQ(mismatch_count, 0);
  reached.invalid_descriptor = emulation.take_counters().polls > polls_without_waiting;
  return reached;
}

}  // namespace

TEST_SUITE_BEGIN("lookback");

TEST_CASE("with more resident blocks than a window has tiles, every seed reaches every state") {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    const ReachedStates reached = run_lookback({.schedule_seed = seed, .multiprocessors = 32});
    CHECK(reached.invalid_descriptor);
    CHECK(reached.aggregate_only);
    CHECK(reached.second_window);
  }
}

TEST_CASE("the default settings reach every state except a second window") {
  const ReachedStates reached = run_lookback({});
  CHECK(reached.invalid_descriptor);
  CHECK(reached.aggregate_only);
  CHECK_FALSE(reached.second_window);
}

TEST_CASE("with one resident block, every predecessor already has its inclusive prefix") {
  const ReachedStates reached = run_lookback({.multiprocessors = 1, .blocks_per_multiprocessor = 1});
  CHECK_FALSE(reached.invalid_descriptor);
  CHECK_FALSE(reached.aggregate_only);
  CHECK_FALSE(reached.second_window);
}

TEST_SUITE_END();

}  // namespace segkit
