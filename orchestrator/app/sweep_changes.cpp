#include "orchestrator/app/sweep_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/model/sweep_name.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/result_settings.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

std::vector<std::string> check_changes(Database& database, const StoredSweep& stored, const SweepSpec& spec,
                                       bool accepted) {
  std::vector<std::string> warnings;
  // A first try is often wrong, and without results there is nothing to mix up.
  if (!has_results(database, stored.id)) return warnings;
  std::vector<SettingChange> changes = changed_settings(stored.result_settings, result_settings_of(spec));
  // Two projects' files are often both called sweep.yaml.
  const fs::path& earlier_file = stored.run.source.path;
  if (fs::is_regular_file(earlier_file) &&
      earlier_file.parent_path() != stored_sweep_file_path(spec.source.path).parent_path()) {
    changes.push_back({"file", earlier_file, stored_sweep_file_path(spec.source.path), true});
  }
  // Naming a metric for the first time changes no result, if the trials reported it.
  if (!stored.objective && spec.objective &&
      std::ranges::count(SweepReader(database, stored).metric_names(), spec.objective->name) > 0)
    std::erase_if(changes, [](const SettingChange& change) { return change.setting == "metric"; });
  std::string differences;
  for (const SettingChange& change : changes) {
    if (change.needs_consent && !accepted) {
      differences +=
          fmt::format("\n  {:8} was  {}\n  {:8} now  {}", change.setting, change.before, "", change.after);
    } else {
      warnings.push_back(fmt::format("'{}' was {} for the stored trials, and is now {}", change.setting,
                                     change.before, change.after));
    }
  }
  if (differences.empty()) return warnings;
  throw UsageError(
      fmt::format("{} has results from other settings, which new trials could not be compared with:{}\n"
                  "Either\n"
                  "  keep both, as two sweeps:     add --sweep NEW_NAME, or change 'name' in the file\n"
                  "  go on with this one anyway:   add --accept-changes (a new metric or goal ranks the "
                  "stored epochs again)\n"
                  "  drop the old results:         sweep delete --sweep {}",
                  sweep_called(stored.name), differences, shell_word(stored.name)));
}

}  // namespace sweep
