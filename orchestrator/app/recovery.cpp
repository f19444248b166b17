#include "orchestrator/app/recovery.h"

#include <fcntl.h>

#include "orchestrator/ingest/log_file.h"
#include "orchestrator/ingest/saved_log.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/model/running_extreme.h"
#include "orchestrator/store/entry_writer.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

namespace {

void recover_trial(Database& database, const SweepSpec& spec, const StoredSweep& sweep, Trial& trial) {
  const auto stored = last_epoch_if_lost(database, sweep.id, trial);
  if (!stored) return;
  const fs::path path = log_path(trial_folder(sweep.folder, trial.number), trial.attempts);
  std::error_code ignored;
  const Descriptor log = fs::is_regular_file(path, ignored) ? try_open(path, O_RDONLY) : Descriptor();
  if (!log) return;
  // Lines that name no epoch cannot be counted in a log that has lost its middle.
  const std::int64_t log_limit = SweepReader(database, sweep).run_of(trial.number, trial.attempts).log_limit;
  if (trial.numbering == Numbering::kUnknown &&
      LogFollower(try_open(path, O_RDONLY), log_limit).dropped_now() > 0)
    return;

  constexpr std::size_t kEntriesPerCommit = 5000;
  EntryWriter writer(database, sweep);
  std::vector<JournalEntry> entries;
  RunningExtreme extreme(spec.objective);
  const auto recover = [&](EpochReport report) {
    if (report.epoch < *stored) return;
    report.supersedes &= *stored == 0;
    if (report.epoch == *stored) report.seconds.reset();
    extreme.add_to(report, trial.objective_curve);
    apply_report(trial, report, spec.objective);
    entries.push_back({trial.number, trial.attempts, std::move(report)});
    if (entries.size() == kEntriesPerCommit) writer.write(std::exchange(entries, {}), false);
  };
  read_saved_log(log, read_stream_index(path), LogEnd::kCutShort, trial, parsing_rules_of(spec),
                 {recover, [](const std::string&) {}});
  if (!entries.empty()) writer.write(entries, false);
}

}  // namespace

void recover_lost_epochs(Database& database, const SweepSpec& spec, Claim& claim) {
  for (Trial& trial : claim.history.unfinished) recover_trial(database, spec, claim.sweep, trial);
}

}  // namespace sweep
