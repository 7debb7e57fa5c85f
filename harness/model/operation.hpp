// What the harness adds to an operation's descriptor: its reference, its standard workloads and its traffic.
#pragma once

#include "model/expected.hpp"
#include "model/input.hpp"
#include "model/traffic.hpp"

namespace segkit::harness {

/// An output of one call. `may_overwrite` is null unless that input has the output's type.
struct Output : OutputDescriptor {
  Dtype dtype;
  int64_t capacity;  ///< In elements. Those past the count of `Expected::values` must not be written.
};

/// The bytes of each input, read once, and of each output, written once.
Traffic count_all_bytes(const Input& input, std::span<const Expected> expected);

struct Operation {
  const OperationDescriptor* descriptor;
  std::vector<std::string> standard_workloads;

  /// Computes one `Expected` for each element of `list_outputs`. The input must be well-formed, except that
  /// a key outside [0, num_keys) is skipped.
  void (*compute_reference)(const Input& input, std::span<Expected> expected);

  /// The minimum traffic, which the floor moves.
  Traffic (*count_traffic)(const Input& input, std::span<const Expected> expected) = count_all_bytes;

  bool sorts_values = false;    ///< Whether it sorts by value, so that its workspace may hold the values.
  bool compares_pairs = false;  ///< Whether a segment is a run of equal (key, value) pairs.

  [[nodiscard]] std::string_view name() const { return descriptor->name; }

  [[nodiscard]] bool takes_unsorted_keys() const {
    return descriptor->index_kind == IndexKind::unsorted_keys || descriptor->takes_num_keys();
  }

  /// Whether one pass over the input suffices, with almost no workspace.
  [[nodiscard]] bool is_streaming() const { return !takes_unsorted_keys() && !sorts_values; }

  /// Returns the outputs that `shape` enables: the values, then the others in the descriptor's order.
  [[nodiscard]] std::vector<Output> list_outputs(const Shape& shape) const;

  /// False if a variant must report an input error for `input`.
  [[nodiscard]] bool is_well_formed(const Input& input) const;
};

/// Whether the axis called `axis` may differ from its default in a case of `operation`.
bool has_axis(const Operation& operation, std::string_view axis);

}  // namespace segkit::harness
