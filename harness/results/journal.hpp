// The journal of an unfinished run, next to its results file. It is append-only, so a crash can corrupt only
// the last line. docs/results-format.md lists the line types.
#pragma once

#include "core/signal_message.hpp"
#include "results/locked_file.hpp"
#include "results/results.hpp"

namespace segkit::harness {

/// The state that a journal records.
struct History {
  Results results = {};
  size_t cases = 0;                                ///< Finished cases, including those without rows.
  std::map<std::string, std::string> faults = {};  ///< The cause, by the row's name.
  std::string running = {};                        ///< The row that was running when the last process ended.
};

std::string get_journal_path(const std::string& results_path);

bool is_journal(std::string_view text);
/// Whether `text` is empty or ends within the first line of a journal, so that it records nothing.
bool is_truncated_journal_header(std::string_view text);
/// Ignores an incomplete last line. `path` names the text in error messages.
History read_journal(std::string_view text, const std::string& path);

class Journal {
 public:
  /// Locks the journal of the results file at `results_path`, and changes neither.
  explicit Journal(std::string results_path);

  [[nodiscard]] const std::string& path() const { return file_.path(); }

  /// Starts a new journal. Returns the backup path of an earlier journal that had finished cases.
  std::optional<std::string> start(const Context& context);
  /// Resumes from the journal, else from finished results, else starts a new journal, as it does after a
  /// truncated header. Throws if the file was written with another `context`.
  History resume(const Context& context);

  /// Records that a row is about to run. If the row faulted before, returns the cause instead.
  std::optional<std::string> begin_row(const std::string& row_name);
  void add_fault(const std::string& row_name, const std::string& cause);
  void add_case(std::span<const Row> rows);

  /// The destructor then removes the file.
  void discard() { file_.truncate(0); }

 private:
  void install_crash_handler();

  std::string results_path_;
  LockedFile file_;
  std::optional<SignalMessage> crash_handler_;
  std::map<std::string, std::string> faults_;
};

}  // namespace segkit::harness
