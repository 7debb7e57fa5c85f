// The results file that `run` writes, and the rules that keep it from overwriting anything else.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace segkit::harness {

class OutputFile {
 public:
  /// Throws an `InputError` if `path` or its journal is one of `input_paths`, is write-protected, or has
  /// contents that `run` did not write.
  OutputFile(const std::string& path, std::vector<std::string> input_paths);

  /// The target if the given path is a symbolic link, so that all links to a file share its journal and lock.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Replaces the file's contents with `text`. Returns the path of the earlier results' backup, if any.
  [[nodiscard]] std::optional<std::string> save_results(std::string_view text) const;

 private:
  /// Validates `path` as a destination, and returns its contents, which are empty if it does not exist.
  [[nodiscard]] std::string read_destination(const std::string& path) const;
  [[nodiscard]] std::string read_earlier_results() const;

  std::string path_;
  std::vector<std::string> input_paths_;
};

}  // namespace segkit::harness
