#include "orchestrator/app/recovery.h"

#include <fcntl.h>

#include "orchestrator/ingest/capture_log.h"
#include "orchestrator/ingest/saved_log.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/model/report_applier.h"
#include "orchestrator/store/entry_writer.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/steps.h"

namespace sweep {

namespace {

void recover_trial(Database& database, const SweepSpec& spec, const StoredSweep& sweep, Trial& trial) {
  const auto stored = last_epoch_if_lost(database, sweep.id, trial);
  if (!stored) return;
  const fs::path path = log_path(trial_folder(sweep.folder, trial.number), trial.attempts);
  std::error_code ignored;
  const Descriptor log = fs::is_regular_file(path, ignored) ? try_open(path, O_RDONLY) : Descriptor();
  if (!log) return;
  // In a log that has lost its middle, lines that name no epoch cannot be counted, nor captured calls placed.
  const std::int64_t log_limit = SweepReader(database, sweep).run_of(trial.number, trial.attempts).log_limit;
  const bool is_cut = was_cut_at_limit(path, log_limit);
  if (is_cut && (trial.numbering == Numbering::kUnknown || has_captured_records(path))) return;

  constexpr std::size_t kEntriesPerCommit = 5000;
  EntryWriter writer(database, sweep);
  std::vector<JournalEntry> entries;
  std::size_t weight = 0;
  const auto write = [&](auto report) {
    weight += weight_of(entries.emplace_back(JournalEntry{trial.number, trial.attempts, std::move(report)}));
    if (weight < kEntriesPerCommit) return;
    writer.write(std::exchange(entries, {}), false);
    weight = 0;
  };
  ReportApplier applier(spec.objective);
  const auto stored_steps = last_step_of_each_metric(SweepReader(database, sweep), trial.number);
  const auto recover_steps = [&](StepReport report) {
    std::erase_if(report.figures, [&](const StepFigure& figure) {
      const auto last = stored_steps.find(figure.metric.name);
      return is_cut || (last != stored_steps.end() && figure.step <= last->second);
    });
    if (report.figures.empty()) return;
    applier.apply(report, trial);
    write(std::move(report));
  };
  const auto recover = [&](EpochReport report) {
    if (report.epoch < *stored) return;
    report.supersedes &= *stored == 0;
    if (report.epoch == *stored) report.seconds.reset();
    applier.apply(report, trial);
    write(std::move(report));
  };
  read_saved_log(log, path, LogEnd::kCutShort, trial, parsing_rules_of(spec),
                 {recover, [](const std::string&) {}, recover_steps});
  if (!entries.empty()) writer.write(entries, false);
}

}  // namespace

void recover_lost_epochs(Database& database, const SweepSpec& spec, Claim& claim) {
  for (Trial& trial : claim.history.unfinished) recover_trial(database, spec, claim.sweep, trial);
}

}  // namespace sweep
