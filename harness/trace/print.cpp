// Prints a trace. docs/trace.md describes the format.
#include <algorithm>

#include "core/text.hpp"
#include "trace/trace.hpp"

namespace segkit::harness {
namespace {

constexpr int warp_size = 32;
/// A kernel with more active threads than this gets one line per warp instead of one per thread.
constexpr size_t max_thread_lines = 32;

/// "0-3, 8, 10-11". A long list is truncated.
std::string format_indices(const IndexSet& indices) {
  constexpr int max_run_count = 6;
  std::string text;
  auto next = indices.begin();
  for (int runs = 0; next != indices.end(); ++runs) {
    if (runs == max_run_count)
      return text + " and " + std::to_string(std::distance(next, indices.end())) + " more";
    const int64_t first = *next;
    int64_t last = first;
    for (++next; next != indices.end() && *next == last + 1; ++next) ++last;
    text += (runs == 0 ? "" : ", ") + std::to_string(first);
    if (last > first) text += "-" + std::to_string(last);
  }
  return text;
}

/// "  reads keys 0-3; values 0-3", or nothing.
std::string format_accesses(std::string_view verb, const Elements& elements) {
  std::string text;
  for (const auto& [name, indices] : elements)
    text += (text.empty() ? "  " + std::string(verb) + " " : "; ") + name + " " + format_indices(indices);
  return text;
}

std::string format_accesses(const Footprint& footprint) {
  return format_accesses("reads", footprint.read) + format_accesses("writes", footprint.written) +
         (footprint.atomics == 0 ? "" : "  makes " + pluralize(footprint.atomics, "atomic"));
}

void add(Elements& all, const Elements& more) {
  for (const auto& [name, indices] : more) all[name].insert(indices.begin(), indices.end());
}

/// Merges the footprints of each warp, under the key of its first thread.
std::map<Observer::Thread, Footprint> merge_by_warp(const std::map<Observer::Thread, Footprint>& threads) {
  std::map<Observer::Thread, Footprint> warps;
  for (const auto& [thread, footprint] : threads) {
    Footprint& warp = warps[{thread.block, thread.index / warp_size * warp_size}];
    add(warp.read, footprint.read);
    add(warp.written, footprint.written);
    warp.atomics += footprint.atomics;
  }
  return warps;
}

void print_footprints(const KernelTrace& kernel, std::ostream& out) {
  const bool shows_lanes = kernel.footprints.size() <= max_thread_lines;
  std::map<int, std::string> lines_by_block;
  for (const auto& [block, elements] : kernel.copied)
    lines_by_block[block] = format_accesses("copies to shared memory:", elements);
  for (const auto& [thread, footprint] : shows_lanes ? kernel.footprints : merge_by_warp(kernel.footprints)) {
    lines_by_block[thread.block] += "\n    warp " + std::to_string(thread.index / warp_size) +
                                    (shows_lanes ? " lane " + std::to_string(thread.index % warp_size) : "") +
                                    format_accesses(footprint);
  }
  for (const auto& [block, lines] : lines_by_block) out << "  block " << block << lines << "\n";
}

void print_atomics(const KernelTrace& kernel, std::ostream& out) {
  int64_t all = 0;
  int64_t max_count = 0;
  for (const auto& [address, count] : kernel.atomics) {
    all += count;
    max_count = std::max(max_count, count);
  }
  if (all == 0) return;
  out << "  " << pluralize(all, "atomic") << " on " << kernel.atomics.size()
      << (kernel.atomics.size() == 1 ? " address" : " addresses") << " of global memory, at most "
      << max_count << " on one\n";
}

void print_look_back(const KernelTrace& kernel, std::ostream& out) {
  if (!kernel.look_back.empty()) out << "  the look-back, in chronological order\n";
  for (const auto& [block, action, owner, owners] : kernel.look_back) {
    out << "    block " << block << " " << action << " " << owner << (owners.size() > 1 ? "s " : " ")
        << format_indices(owners) << "\n";
  }
}

}  // namespace

void print_trace(std::span<const KernelTrace> kernels, std::ostream& out) {
  for (const KernelTrace& kernel : kernels) {
    out << kernel.name << ": " << pluralize(kernel.blocks, "block") << " of " << kernel.threads
        << " threads\n";
    print_footprints(kernel, out);
    print_atomics(kernel, out);
    print_look_back(kernel, out);
  }
}

}  // namespace segkit::harness
