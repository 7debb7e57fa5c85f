// Checks for available memory before an allocation. Linux overcommits, and kills a process that uses more
// than there is.
#pragma once

#include <cstddef>

namespace segkit::harness {

/// Throws `std::bad_alloc` unless `bytes` are available both on the machine and in this process's cgroups.
void require_host_memory(size_t bytes);

}  // namespace segkit::harness
