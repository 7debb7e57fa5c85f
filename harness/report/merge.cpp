#include "report/merge.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "core/to_vector.hpp"
#include "results/json_output.hpp"

namespace segkit::harness {
namespace {

/// One file's rows of one case.
struct FileCase {
  const Results* file;
  Group<Row> rows;

  [[nodiscard]] std::string case_name() const { return rows.front()->case_name(); }
  /// False if the entire case was skipped.
  [[nodiscard]] bool ran() const { return rows.front()->bytes > 0; }
  [[nodiscard]] bool is_repetition_of(const FileCase& other) const {
    return file->context.commit == other.file->context.commit &&
           file->context.build == other.file->context.build &&
           rows.front()->has_same_input(*other.rows.front());
  }
};

/// Equal for shards that were run with the same commit, config file name and options, and for no other files.
auto get_sweep_key(const Results& file) {
  const Context& context = file.context;
  return std::tuple(context.shard.count == 1 ? &file : nullptr, context.shard.count, context.commit,
                    context.config_file, context.overrides, context.filter);
}

/// Differs between shards if the config or a data file was edited between their runs.
std::pair<std::string, std::string> get_sweep_revision(const Results& file) {
  return {file.context.inputs, serialize_config(file.context.config)};
}

/// Returns the missing shard numbers as a comma-separated list.
std::string list_missing_shards(const Group<Results>& shards) {
  std::set<int64_t> present;
  for (const Results* file : shards) present.insert(file->context.shard.number);
  std::string missing;
  for (int64_t number = 1; number <= shards.front()->context.shard.count; ++number) {
    if (!present.contains(number)) missing += (missing.empty() ? "" : ", ") + std::to_string(number);
  }
  return missing;
}

/// Throws if the shards of a sweep come from several revisions and one is incomplete. Each revision assigns
/// cases to shards differently, so the shards of one cannot complete another.
std::vector<Group<Results>> group_by_sweep(const Group<Results>& files) {
  std::vector<Group<Results>> sweeps;
  for (const Group<Results>& shards : group_by(files, get_sweep_key)) {
    const std::vector<Group<Results>> revisions = group_by(shards, get_sweep_revision);
    for (size_t index = 0; index < revisions.size(); ++index) {
      if (revisions.size() > 1 && !list_missing_shards(revisions[index]).empty()) {
        throw InputError(std::format(
            "cannot merge the shards {} and {}: their configs or input digests differ, so {} or a data file "
            "changed between the runs\n  run all shards with the same config and data files",
            revisions[index].front()->path, revisions[index == 0 ? 1 : 0].front()->path,
            shards.front()->context.config_file));
      }
      sweeps.push_back(revisions[index]);
    }
  }
  return sweeps;
}

/// Returns the cases in the order of the full sweep.
std::vector<FileCase> list_file_cases(const Group<Results>& shards) {
  std::multimap<int64_t, FileCase> ordered;
  for (const Results* file : shards) {
    for (const auto& [index, rows] : std::views::enumerate(group_rows_by_case(file->rows)))
      ordered.emplace(file->context.shard.get_sweep_index(index), FileCase{file, rows});
  }
  return to_vector(ordered | std::views::values);
}

void add_warnings(const Group<Results>& shards, std::vector<std::string>& warnings) {
  for (const Results* file : shards) {
    if (!file->finished) warnings.push_back(file->path + " is of a run that has not finished.");
  }
  const Context& context = shards.front()->context;
  const std::string missing = list_missing_shards(shards);
  if (missing.empty()) return;
  warnings.push_back(std::format("Missing from the {} shards of {} on {}: {}.", context.shard.count,
                                 context.config_file, context.device.name, missing));
}

std::vector<CaseResults> merge_cases(const std::vector<FileCase>& file_cases,
                                     std::vector<std::string>& warnings) {
  std::vector<CaseResults> cases;
  std::map<std::string, size_t> excluded_counts;
  for (const Group<FileCase>& duplicates : group_by(make_group(file_cases), &FileCase::case_name)) {
    const FileCase& first = **std::ranges::max_element(duplicates, {}, &FileCase::ran);
    Group<Row> rows;
    for (const FileCase* file_case : duplicates) {
      if (file_case->is_repetition_of(first)) {
        rows.insert(rows.end(), file_case->rows.begin(), file_case->rows.end());
      } else if (file_case->ran()) {
        ++excluded_counts[file_case->file->path + " that " + first.file->path];
      }
    }
    cases.emplace_back(rows);
  }
  for (const auto& [files, case_count] : excluded_counts)
    warnings.push_back("Excluded " + pluralize(case_count, "case") + " of " + files +
                       " has from another build or input.");
  return cases;
}

DeviceResults merge_device_files(const Group<Results>& files, std::vector<std::string>& warnings) {
  const Context& first = files.front()->context;
  DeviceResults device{first.device.name, first.schedule_seed.has_value()};
  std::vector<FileCase> file_cases;
  for (const Group<Results>& shards : group_by_sweep(files)) {
    const std::string& commit = shards.front()->context.commit;
    if (!std::ranges::contains(device.commits, commit)) device.commits.push_back(commit);
    for (const Results* file : shards) {
      const std::string& version = file->context.cub_version;
      if (!version.empty() && !std::ranges::contains(device.cub_versions, version))
        device.cub_versions.push_back(version);
    }
    std::ranges::move(list_file_cases(shards), std::back_inserter(file_cases));
    add_warnings(shards, warnings);
  }
  device.cases = merge_cases(file_cases, warnings);
  return device;
}

}  // namespace

std::string DeviceResults::title() const {
  return gpu + (commits.size() == 1 ? ", commit " : ", commits ") +
         join(std::vector<std::string_view>(commits.begin(), commits.end())) +
         (cub_versions.empty() ? "" : ", CUB " + format_cub_versions());
}

std::string DeviceResults::format_cub_versions() const {
  return join(std::vector<std::string_view>(cub_versions.begin(), cub_versions.end()), " and ");
}

Merged merge(std::span<const Results> files) {
  const auto get_gpu_name = [](const Results& file) { return file.context.device.name; };
  Merged merged;
  for (const Group<Results>& device_files : group_by(make_group(files), get_gpu_name))
    merged.devices.push_back(merge_device_files(device_files, merged.warnings));
  return merged;
}

}  // namespace segkit::harness
