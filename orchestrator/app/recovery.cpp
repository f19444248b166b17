#include "orchestrator/app/recovery.h"

#include <fcntl.h>

#include "orchestrator/ingest/log_file.h"
#include "orchestrator/ingest/saved_log.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/entry_writer.h"
#include "orchestrator/store/history.h"

namespace sweep {

void recover_lost_epochs(Database& database, const SweepSpec& spec, Claim& claim) {
  std::vector<JournalEntry> entries;
  for (Trial& trial : claim.history.unfinished) {
    const auto stored = last_epoch_if_lost(database, claim.sweep.id, trial);
    if (!stored) continue;
    const Descriptor log =
        try_open(log_path(trial_folder(claim.sweep.folder, trial.number), trial.attempts), O_RDONLY);
    const auto recover = [&](EpochReport report) {
      if (report.epoch < *stored) return;
      report.supersedes &= *stored == 0;
      if (report.epoch == *stored) report.seconds.reset();
      apply_report(trial, report, spec.objective);
      entries.push_back({trial.number, trial.attempts, std::move(report)});
    };
    if (log)
      read_saved_log(log, LogEnd::kCutShort, Trial(trial), parsing_rules_of(spec),
                     {recover, [](const std::string&) {}});
  }
  if (!entries.empty()) EntryWriter(database, claim.sweep).write(entries, false);
}

}  // namespace sweep
