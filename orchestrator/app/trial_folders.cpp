#include "orchestrator/app/trial_folders.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>

#include "orchestrator/model/layout.h"
#include "orchestrator/store/files.h"

namespace sweep {
namespace {

// Each run adds a line: the first trial number whose folder it may create, and its token, with a full stop.
fs::path run_list_path(const fs::path& sweep_folder) {
  return sweep_folder / ".runs";
}

// By first trial number, the token of the run that the folders from there on belong to.
std::map<std::int64_t, std::string> read_run_list(const fs::path& sweep_folder) {
  std::map<std::int64_t, std::string> runs;
  std::ifstream file(run_list_path(sweep_folder));
  for (std::string line; std::getline(file, line);) {
    const auto space = line.find(' ');
    const auto first = parse_integer(line.substr(0, space));
    if (!first || !line.ends_with('.')) continue;  // the disk was full
    runs.erase(runs.lower_bound(*first), runs.end());
    runs[*first] = line.substr(space + 1, line.size() - space - 2);
  }
  return runs;
}

std::optional<fs::path> rename_folders_from(const fs::path& sweep_folder, std::int64_t first) {
  // Highest first, so that the lowest is still there to show the need if we are killed halfway.
  std::set<std::int64_t, std::greater<>> unknown;
  for (const auto& entry : fs::directory_iterator(sweep_folder)) {
    const auto number = parse_integer(entry.path().filename().string());
    if (number >= first && entry.path() == trial_folder(sweep_folder, *number)) unknown.insert(*number);
  }
  std::optional<fs::path> aside;
  for (const std::int64_t number : unknown) {
    const fs::path folder = trial_folder(sweep_folder, number);
    fs::rename(folder, aside.emplace(unused_name(folder, ".old-")));
  }
  return aside;
}

}  // namespace

std::optional<fs::path> set_unknown_folders_aside(Database& database, const StoredSweep& sweep,
                                                  std::int64_t next_trial) {
  std::int64_t first_unknown = next_trial;
  for (const auto& [first, token] : read_run_list(sweep.folder)) {
    if (first < first_unknown && !has_run(database, sweep.id, token)) first_unknown = first;
  }
  // Listing the folder of a large sweep is slow.
  const bool may_have_unknown =
      first_unknown == 0 || first_unknown < next_trial || fs::exists(trial_folder(sweep.folder, next_trial));
  auto aside = may_have_unknown ? rename_folders_from(sweep.folder, first_unknown) : std::nullopt;

  const fs::path list = run_list_path(sweep.folder);
  if (!try_write(open_file(list, O_WRONLY | O_CREAT | O_APPEND).get(),
                 fmt::format("\n{} {}.", first_unknown, sweep.run.token)))
    throw_system_error("cannot write " + list.string());
  return aside;
}

}  // namespace sweep
