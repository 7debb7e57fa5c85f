// Lists of the accepted values of an argument, for error messages.
#pragma once

#include <functional>
#include <string>

namespace segkit {

/// Returns `get_name(element)` for each of `elements`, separated by commas.
template <class Elements, class GetName = std::identity>
std::string join_names(Elements&& elements, GetName get_name = {}) {
  std::string text;
  for (const auto& element : elements) {
    if (!text.empty()) text += ", ";
    text += std::invoke(get_name, element);
  }
  return text;
}

}  // namespace segkit
