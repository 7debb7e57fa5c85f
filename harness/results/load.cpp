#include "results/load.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/files.hpp"
#include "results/journal.hpp"
#include "results/json_input.hpp"

namespace segkit::harness {
namespace {

std::vector<std::string> list_json_files(const std::string& path) {
  namespace fs = std::filesystem;
  if (std::error_code error; !fs::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (to_lowercase(entry.path().extension().string()) == ".json") files.push_back(entry.path());
  }
  if (files.empty()) throw InputError(path + ": the directory has no .json file");
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<Results> load_results(std::span<const std::string> paths) {
  std::vector<Results> all;
  for (const std::string& path : paths) {
    for (const std::string& file : list_json_files(path)) {
      const std::string text = read_text(file, results_limit_mib);
      all.push_back(is_journal(text) ? read_journal(text, file).results : parse_results(text, file));
    }
  }
  return all;
}

}  // namespace segkit::harness
