#include "workload/distributions.hpp"

#include <algorithm>
#include <memory>

namespace segkit::harness {
namespace {

/// Adapts a continuous distribution. Samples are clamped, because its tail may exceed any input.
template <class Sampler>
Lengths make_real_lengths(Sampler sample) {
  return [sample](int64_t, Random& random, const Size&) {
    return static_cast<int64_t>(std::clamp(sample(random), 0.0, static_cast<double>(max_count)));
  };
}

}  // namespace

int64_t Extent::resolve(const Size& size) const {
  if (divisor > 0) return std::max<int64_t>(1, size.items / divisor);
  if (size.scaled_from == 0) return fixed;
  // A large length scales with the input, so that a few huge segments do not become a single segment.
  const auto scaled = static_cast<int64_t>(static_cast<__int128_t>(fixed) * size.items / size.scaled_from);
  return std::min(fixed, std::max({scaled, size.items / 8, int64_t{1}}));
}

Lengths make_constant_lengths(Extent length) {
  return [length](int64_t, Random&, const Size& size) { return length.resolve(size); };
}

Lengths make_uniform_lengths(Extent min, Extent max) {
  return [min, max](int64_t, Random& random, const Size& size) {
    const int64_t min_length = min.resolve(size);
    return min_length + random.below(std::max<int64_t>(0, max.resolve(size) - min_length) + 1);
  };
}

Lengths make_geometric_lengths(double mean) {
  const double log_continue_probability = std::log1p(-1 / mean);
  return make_real_lengths([=](Random& random) {
    return 1 + std::floor(std::log(random.positive_unit()) / log_continue_probability);
  });
}

Lengths make_normal_lengths(double mean, double deviation) {
  return make_real_lengths([=](Random& random) { return std::round(mean + (deviation * random.normal())); });
}

Lengths make_lognormal_lengths(double mu, double sigma) {
  return make_real_lengths(
      [=](Random& random) { return std::ceil(std::exp(mu + (sigma * random.normal()))); });
}

Lengths make_pareto_lengths(double alpha, double scale) {
  return make_real_lengths(
      [=](Random& random) { return scale * std::pow(random.positive_unit(), -1 / alpha); });
}

Lengths make_mixture_lengths(std::vector<MixturePart> parts) {
  double total_weight = 0;
  for (const MixturePart& part : parts) total_weight += part.every ? 0 : part.weight;
  return [parts = std::move(parts), total_weight](int64_t segment, Random& random, const Size& size) {
    double remaining_weight = random.unit() * total_weight;
    const MixturePart* chosen = &parts.front();
    for (const MixturePart& part : parts) {
      if (part.every) {
        const int64_t period = part.every->resolve(size);
        if (segment % period == period / 2) return part.lengths(segment, random, size);
      } else if (remaining_weight >= 0) {
        chosen = &part;
        remaining_weight -= part.weight;
      }
    }
    return chosen->lengths(segment, random, size);
  };
}

Lengths make_list_lengths(std::vector<int64_t> list) {
  return [list = std::make_shared<const std::vector<int64_t>>(std::move(list))](int64_t segment, Random&,
                                                                                const Size&) {
    return (*list)[static_cast<size_t>(segment) % list->size()];
  };
}

Lengths with_max_length(Lengths lengths, Extent max) {
  return [lengths = std::move(lengths), max](int64_t segment, Random& random, const Size& size) {
    return std::min(lengths(segment, random, size), max.resolve(size));
  };
}

Lengths with_empty_segments(Lengths lengths, double probability) {
  return [lengths = std::move(lengths), probability](int64_t segment, Random& random, const Size& size) {
    return random.unit() < probability ? 0 : lengths(segment, random, size);
  };
}

}  // namespace segkit::harness
