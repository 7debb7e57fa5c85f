#include "results/output_file.hpp"

#include <filesystem>
#include <tuple>

#include "core/error.hpp"
#include "core/files.hpp"
#include "results/journal.hpp"
#include "results/json_input.hpp"

namespace segkit::harness {
namespace {

/// Does not parse `text`, so that truncated results and those of a newer format version count too.
bool is_results_text(std::string_view text) {
  return trim(text, " \t\r\n").starts_with('{') && text.contains(R"("context")") &&
         text.contains(R"("format_version")");
}

[[noreturn]] void reject_destination(const std::string& path, const std::string& reason) {
  throw InputError("--out would overwrite " + path + ", which is " + reason + "; choose another path");
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::vector<std::string> input_paths)
    : path_(resolve_symlinks(path)), input_paths_(std::move(input_paths)) {
  prepare_to_write(path);
  std::ignore = read_earlier_results();
  const std::string journal_path = get_journal_path(path_);
  const std::string journal_text = read_destination(journal_path);
  if (!is_journal(journal_text) && !is_truncated_journal_header(journal_text))
    reject_destination(journal_path, "not the journal of a run");
}

std::optional<std::string> OutputFile::save_results(std::string_view text) const {
  // The file may have been created or changed while the sweep ran.
  const std::string earlier_text = read_earlier_results();
  std::optional<std::string> backup_path;
  if (!earlier_text.empty() && earlier_text != text) backup_path = write_numbered_backup(path_, earlier_text);
  replace_file(path_, text);
  return backup_path;
}

std::string OutputFile::read_destination(const std::string& path) const {
  for (const std::string& input_path : input_paths_) {
    if (is_same_file(path, input_path)) reject_destination(input_path, "an input of this run");
  }
  prepare_to_write(path);
  return std::filesystem::exists(path) ? read_text(path, results_limit_mib) : "";
}

std::string OutputFile::read_earlier_results() const {
  std::string text = read_destination(path_);
  if (!text.empty() && !is_results_text(text)) reject_destination(path_, "not a results file of segkit");
  return text;
}

}  // namespace segkit::harness
