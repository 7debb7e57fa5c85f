// The distributions of segment lengths. docs/configs.md defines each.
#pragma once

#include <vector>

#include "model/workload.hpp"

namespace segkit::harness {

/// A length that is either fixed, or a fraction of the item count such as "items/8".
struct Extent {
  int64_t fixed = 0;
  int64_t divisor = 0;  ///< Zero if the length is fixed.

  [[nodiscard]] int64_t resolve(const Size& size) const;
};

struct MixturePart {
  Lengths lengths;
  double weight = 1;
  /// If set, the part supplies the middle one of each `every` segments, regardless of weights.
  std::optional<Extent> every = {};
};

Lengths make_constant_lengths(Extent length);
Lengths make_uniform_lengths(Extent min, Extent max);
Lengths make_geometric_lengths(double mean);
Lengths make_normal_lengths(double mean, double deviation);
Lengths make_lognormal_lengths(double mu, double sigma);
Lengths make_pareto_lengths(double alpha, double scale);
/// At least one of `parts` must have no `every`.
Lengths make_mixture_lengths(std::vector<MixturePart> parts);
/// Cycles through `list`, which must not be empty.
Lengths make_list_lengths(std::vector<int64_t> list);

Lengths with_max_length(Lengths lengths, Extent max);
/// Empties each segment with the given `probability`.
Lengths with_empty_segments(Lengths lengths, double probability);

}  // namespace segkit::harness
