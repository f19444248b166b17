#include "orchestrator/store/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/layout.h"

namespace sweep {

fs::path stored_sweep_file_path(const fs::path& file) {
  return fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
}

fs::path resolve_database_path(const fs::path& file) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(file, error), error);
  if (error) throw_system_error("cannot reach " + file.string(), error.value());
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw UsageError(fmt::format("{} is not a file; give --db a name such as sweeps.db", file.string()));
  }
  return path;
}

fs::path unused_name(const fs::path& path, const std::string& infix) {
  for (int copy = 1;; ++copy) {
    fs::path name = fmt::format("{}{}{}", path.string(), infix, copy);
    if (!fs::exists(fs::symlink_status(name))) return name;
  }
}

std::optional<fs::path> set_unknown_folders_aside(const fs::path& sweep_folder, std::int64_t first_unknown) {
  std::optional<fs::path> aside;
  if (first_unknown > 0 && !fs::exists(trial_folder(sweep_folder, first_unknown))) return aside;
  // Highest first, so that the test above still finds the rest if we are killed halfway.
  std::set<std::int64_t, std::greater<>> unknown;
  for (const auto& entry : fs::directory_iterator(sweep_folder)) {
    const auto number = parse_integer(entry.path().filename().string());
    if (number >= first_unknown && entry.path() == trial_folder(sweep_folder, *number))
      unknown.insert(*number);
  }
  for (const std::int64_t number : unknown) {
    const fs::path folder = trial_folder(sweep_folder, number);
    fs::rename(folder, aside.emplace(unused_name(folder, ".old-")));
  }
  return aside;
}

}  // namespace sweep
