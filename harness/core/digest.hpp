// A non-cryptographic 64-bit digest. Results files store its values, so they must not depend on the compiler,
// the standard library or the thread count, and the algorithm must not change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace segkit::harness {

uint64_t compute_digest(std::string_view bytes);

/// Returns 16 hexadecimal digits.
std::string format_digest(uint64_t digest);

}  // namespace segkit::harness
