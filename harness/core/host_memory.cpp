#include "core/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include "core/text.hpp"

namespace segkit::harness {
namespace {

/// Returns the text after `label` in the first line that contains it. Empty if there is no such line or file.
std::string read_field(const std::filesystem::path& file, std::string_view label) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (const size_t start = line.find(label); start != std::string::npos)
      return line.substr(start + label.size());
  }
  return "";
}

constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();

/// The paths and field names of one cgroup version.
struct Hierarchy {
  std::string_view membership;
  std::string_view root;
  std::string_view limit;
  std::string_view used;

  /// Takes the minimum over all ancestors, because a container or a job scheduler may set a limit at any
  /// level.
  [[nodiscard]] int64_t get_available_bytes() const {
    int64_t available_bytes = unlimited;
    for (std::filesystem::path group = read_field("/proc/self/cgroup", membership);;
         group = group.parent_path()) {
      const std::filesystem::path directory = root / group.relative_path();
      if (const std::optional<int64_t> limit_bytes = parse_integer(read_field(directory / limit, "")))
        available_bytes =
            std::min(available_bytes,
                     *limit_bytes - parse_integer(read_field(directory / "memory.stat", used)).value_or(0));
      if (!group.has_relative_path()) return available_bytes;
    }
  }
};

int64_t get_available_bytes() {
  constexpr Hierarchy version_1{":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "};
  constexpr Hierarchy version_2{"0::", "/sys/fs/cgroup", "memory.max", "anon "};
  const std::optional<int64_t> kib = parse_integer(trim(read_field("/proc/meminfo", "MemAvailable:"), " kB"));
  return std::min(
      {kib ? *kib * 1024 : unlimited, version_1.get_available_bytes(), version_2.get_available_bytes()});
}

}  // namespace

void require_host_memory(size_t bytes) {
  constexpr size_t min_checked_bytes = size_t{64} << 20U;
  if (bytes >= min_checked_bytes && std::cmp_greater(bytes, get_available_bytes())) throw std::bad_alloc();
}

}  // namespace segkit::harness
