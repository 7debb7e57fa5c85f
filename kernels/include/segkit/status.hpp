// Error reporting: a `Status` for errors that the host detects, a `Fault` for input errors that kernels
// detect.
#pragma once

#include <string>

#include "segkit/types.hpp"

namespace segkit {

struct [[nodiscard]] Status {
  enum class Code : uint8_t { ok, invalid_argument, unsupported, out_of_memory, device_failure };

  Code code = Code::ok;
  std::string message = {};

  [[nodiscard]] bool ok() const { return code == Code::ok; }
};

inline Status make_invalid_argument(std::string message) {
  return {Status::Code::invalid_argument, std::move(message)};
}

/// Returns from the calling function if the argument is a status other than ok.
#define SEGKIT_TRY(...)                                                          \
  do {                                                                           \
    if (::segkit::Status failure = (__VA_ARGS__); !failure.ok()) return failure; \
  } while (false)

/// The first invalid offset or key of a call. It is one word with the index in the high bits, so that an
/// atomic minimum selects the first error.
struct Fault {
  enum Kind : uint8_t { negative_offset, decreasing_offset, offset_past_end, negative_key, key_past_end };
  static constexpr int kind_bits = 4;
  static constexpr uint64_t none = ~uint64_t{0};

  uint64_t code = none;  ///< index << kind_bits | kind

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(code % (1U << kind_bits)); }
  [[nodiscard]] int64_t position() const { return static_cast<int64_t>(code >> kind_bits); }

  /// Ok for well-formed input, else an `invalid_argument` with the index and the cause.
  Status status() const {
    if (code == none) return {};
    constexpr std::array causes{"is negative", "is less than the previous offset",
                                "lies past the end of the values", "is negative", "is not below num_keys"};
    const std::string subject = kind() < negative_key ? "the offset" : "the key";
    return make_invalid_argument(subject + " at index " + std::to_string(position()) + " " +
                                 causes.at(kind()));
  }
};

}  // namespace segkit
