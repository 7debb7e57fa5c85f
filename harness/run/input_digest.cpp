#include "run/input_digest.hpp"

#include "core/digest.hpp"

namespace segkit::harness {

std::string InputDigester::digest_input(const Input& input) {
  std::map<uint64_t, uint64_t> digest_by_version;
  std::string array_digests;
  for (const InputArray& input_array : input.arrays) {
    const Array& array = *input_array.array;
    const auto cached = digest_by_version_.find(array.version());
    const uint64_t digest = cached != digest_by_version_.end()
                                ? cached->second
                                : compute_digest({array.data<char>(), array.bytes()});
    digest_by_version[array.version()] = digest;
    array_digests += format_digest(digest);
  }
  digest_by_version_ = std::move(digest_by_version);
  return format_digest(compute_digest(array_digests));
}

}  // namespace segkit::harness
