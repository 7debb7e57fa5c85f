#include "config/ranges.hpp"

#include <cmath>
#include <format>

namespace segkit::harness {
namespace {

constexpr size_t max_numbers = 10'000;
constexpr double max_exact_integer = 0x1p53;  // A double represents every integer up to this.

bool is_integral(double number) { return number == std::trunc(number); }

/// Uses 12 digits, so that three steps of 0.1 print as "0.3".
std::string format_number(double number) {
  if (is_integral(number)) return std::to_string(static_cast<int64_t>(number));
  return std::format("{:.12g}", number);
}

class Range {
 public:
  explicit Range(const Node& node) {
    node.allow_keys({"from", "to", "times", "step"});
    from_ = node.at("from").get_real(-max_exact_integer, max_exact_integer);
    to_ = node.at("to").get_real(-max_exact_integer, max_exact_integer);
    if (to_ < from_) node.at("to").fail(R"(a range cannot end below its "from")");

    multiplies_ = node.find("times") != nullptr;
    if (multiplies_ == (node.find("step") != nullptr)) node.fail(R"(a range needs either "times" or "step")");
    const Node& stride = node.at(multiplies_ ? "times" : "step");
    stride_ = stride.get_real(-max_exact_integer, max_exact_integer);
    if (stride_ <= (multiplies_ ? 1 : 0))
      stride.fail(std::string("expected a number above ") + (multiplies_ ? "1" : "0") + ", found " +
                  stride.text);
    if (multiplies_ && from_ <= 0) node.at("from").fail(R"(a range with "times" must start above 0)");
  }

  /// The epsilon keeps an end that is missed only by rounding error.
  [[nodiscard]] double count() const {
    const double strides = multiplies_ ? std::log(to_ / from_) / std::log(stride_) : (to_ - from_) / stride_;
    return std::floor(strides + 1e-9) + 1;
  }

  [[nodiscard]] double at(int index) const {
    if (!multiplies_) {
      const double number = from_ + (index * stride_);
      return std::abs(number) < 1e-9 * stride_ ? 0 : number;  // Removes the rounding error at zero.
    }
    const double number = std::min(to_, from_ * std::pow(stride_, index));
    return is_integral(from_) && is_integral(to_) ? std::round(number) : number;
  }

 private:
  double from_;
  double to_;
  double stride_;
  bool multiplies_;
};

void append_numbers(const Node& node, std::vector<Node>& numbers) {
  const Range range(node);
  if (static_cast<double>(numbers.size()) + range.count() > max_numbers)
    node.fail("more than the limit of " + pluralize(max_numbers, "number") + " from ranges");
  for (int i = 0; i < range.count(); ++i) {
    if (i > 0 && range.at(i) == range.at(i - 1)) continue;
    numbers.push_back(
        {.kind = Node::Kind::number, .text = format_number(range.at(i)), .location = node.location});
  }
}

}  // namespace

std::vector<Node> expand_ranges(const Node& one_or_more) {
  std::vector<Node> values;
  for (const Node& element : one_or_more.one_or_more()) {
    if (element.kind == Node::Kind::object) {
      append_numbers(element, values);
    } else {
      values.push_back(element);
    }
  }
  return values;
}

}  // namespace segkit::harness
