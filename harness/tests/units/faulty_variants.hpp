// Test doubles for the harness: variants with injected errors, and a timer with scripted times.
#pragma once

#include "tests/fixtures.hpp"

namespace segkit::harness {

/// The emulator with `auto` and faulty variants of `reduce`. Each corrupts the correct f32 result as its name
/// says. `tunable` is correct, as is its tuning 256x24, which takes 95 us; 128x8 is wrong.
const Backend& get_faulty_backend();

/// The same backend with a scripted timer. The floor takes 80 us, `auto` 100, the baseline `wrong_baseline`
/// 250, and the correct variant `slow` 400,000.
Platform make_timed_platform();

/// How often `slow` was launched since the last call.
int take_slow_launches();

}  // namespace segkit::harness
