#include "orchestrator/model/layout.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "orchestrator/base/text.h"

namespace sweep {

fs::path sweep_folder(const fs::path& database, const std::string& sweep) {
  std::string name = sweep;
  std::ranges::replace(name, '/', '_');
  if (name != sweep || name.find_first_not_of('.') == std::string::npos)
    name += fmt::format("-{:08x}", stable_hash(sweep) >> 32);
  return fs::path(database.string() + ".d") / name;
}

fs::path python_folder(const fs::path& sweep_folder) {
  return sweep_folder / "python";
}

fs::path snapshots_folder(const fs::path& sweep_folder) {
  return sweep_folder / "code";
}

fs::path trial_folder(const fs::path& sweep_folder, std::int64_t trial) {
  return sweep_folder / std::to_string(trial);
}

fs::path log_path(const fs::path& trial_folder, int attempt) {
  return trial_folder / fmt::format("attempt-{}.log", attempt);
}

bool is_log_file(const fs::path& name) {
  static const RE2 kName(R"(attempt-\d+\.log|\.attempt-\d+\..*)", RE2::Latin1);
  return RE2::FullMatch(name.string(), kName);
}

fs::path discarded_files_folder(const fs::path& sweep_folder, std::int64_t trial, std::int64_t attempt) {
  return sweep_folder / fmt::format("{}.attempt-{}", trial, attempt);
}

}  // namespace sweep
