#include "orchestrator/app/redo.h"

#include <fmt/format.h>

#include "orchestrator/app/ownership.h"
#include "orchestrator/app/trial_files.h"
#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/retention.h"

namespace sweep {

std::vector<DiscardedTrial> redo_trials(Database& database, const std::string& sweep,
                                        const std::set<std::int64_t>& trials) {
  const FileLock lock = lock_sweep(database, sweep);
  const SweepReader reader(database, choose_sweep(database, sweep));
  refuse_if_watched(reader.sweep());
  if (reader.sweep().activity == Activity::kElsewhere)
    throw EnvironmentError(describe_runner(reader.sweep()) + "; wait, or `sweep stop` it on that host");
  std::vector<DiscardedTrial> discarded;
  for (const std::int64_t trial : trials) {
    const Fields& row = discarded.emplace_back(DiscardedTrial{reader.trial(trial)}).row;
    if (field(row, "current").real() == 0)
      throw UsageError(fmt::format(
          "trial {0} is outside the present space, so no run would start it; `sweep rerun {0}` does", trial));
    if (!is_finished(reader, trial))
      throw UsageError(
          fmt::format("trial {} has not finished, so the next run starts it anyway; leave it out", trial));
  }
  for (auto each = discarded.begin(); const std::int64_t trial : trials) {
    // The files go first. After a crash in between, a pending trial would resume from its old checkpoint.
    const fs::path aside =
        discarded_files_folder(reader.sweep().folder, trial, std::ssize(reader.attempts(trial)));
    if (move_files(trial_folder(reader.sweep().folder, trial), aside)) each->files = aside;
    database.transaction([&] { discard_results(reader, trial); });
    ++each;
  }
  return discarded;
}

}  // namespace sweep
