// The options that the commands take, in the order of the help.
#pragma once

#include <functional>

#include "cli/options.hpp"

namespace segkit::harness {

struct Flag {
  std::string_view name;      ///< Ends in a null character, for `getopt_long`.
  std::string_view argument;  ///< Empty if it takes none.
  std::string_view commands;
  std::string about;
  std::function<void(Options&, const std::string&)> apply;
};

std::vector<Flag> make_all_flags();
std::vector<Flag> make_flags(std::string_view command);

}  // namespace segkit::harness
