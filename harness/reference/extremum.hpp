// Selects the extreme item, for the references of `min`, `max`, `argmin` and `argmax`.
#pragma once

#include "reference/operator_reference.hpp"

namespace segkit::harness {

enum class Direction : uint8_t { min, max };

/// Which property of the extreme item is the result.
enum class Selected : uint8_t { value, row };

/// NaN is more extreme than any number, and the first of equal items is selected. -0 is less than +0 if the
/// result is the value, and equal to it if the result is the row.
template <class T, Direction Extreme, Selected Property>
struct Extremum {
  static constexpr bool is_arg = Property == Selected::row;
  static constexpr bool is_min = Extreme == Direction::min;
  using Element = T;
  using Number = NumberType<T>;
  using Result = std::conditional_t<is_arg, int64_t, Number>;
  using Limits = std::numeric_limits<Number>;
  static constexpr bool rounds = false;
  static constexpr Number highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr Number lowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();

  Number best = is_min ? highest : lowest;
  int64_t best_row = -1;

  void add(T element, int64_t row) { append({to_number(element), row}); }

  void append(const Extremum& later) {
    if (best_row < 0 || is_more_extreme(later.best)) *this = later;
  }

  [[nodiscard]] bool is_more_extreme(Number number) const {
    if constexpr (std::is_floating_point_v<Number>) {
      if (std::isunordered(number, best)) return !std::isnan(best);
      if (!is_arg && number == best) return std::signbit(number) == is_min;
    }
    return is_min ? number < best : number > best;
  }

  [[nodiscard]] Result get_result() const {
    if constexpr (is_arg) {
      return best_row;
    } else {
      return best;
    }
  }
};

}  // namespace segkit::harness
