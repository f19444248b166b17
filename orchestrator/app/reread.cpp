#include "orchestrator/app/reread.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "orchestrator/app/ownership.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/ingest/saved_log.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/model/report_applier.h"
#include "orchestrator/store/assessor.h"
#include "orchestrator/store/comparability.h"
#include "orchestrator/store/reconcile.h"
#include "orchestrator/store/scratch_trial.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

// Thrown to roll a transaction back.
struct DryRun : std::exception {};

bool has_final_log(const ListedTrial& trial) {
  const auto reason = reason_named(trial.reason.argument());
  return trial.state == State::kCompleted || trial.state == State::kPruned ||
         (trial.state == State::kFailed && (reason == Reason::kNoMetric || reason == Reason::kDiverged));
}

// Returns the last attempt's notes; or nothing if a log is missing, or has lost a
// part.
std::optional<LogNotes> read_attempts(const SweepReader& reader, const ListedTrial& listed,
                                      const SweepSpec& spec, ScratchTrial& into,
                                      const std::function<void(const std::string&)>& on_warning) {
  const std::vector<Fields> attempts = reader.attempts(listed.number);
  Trial trial{.point = listed.point};
  LogNotes notes;
  for (const Fields& attempt : attempts) {
    if (field(attempt, "discarded").real() != 0) continue;
    const int number = static_cast<int>(field(attempt, "attempt").integer().value());
    const fs::path path = log_path(trial_folder(reader.sweep().folder, listed.number), number);
    std::error_code ignored;
    const Descriptor log = fs::is_regular_file(path, ignored) ? try_open(path, O_RDONLY) : Descriptor();
    const bool is_last = &attempt == &attempts.back();
    if (!log && !is_last && field(attempt, "pid").is_null()) continue;  // it never started
    if (!log || was_cut_at_limit(path, reader.run_of(listed.number, number).log_limit)) return std::nullopt;

    into.set_attempt(number);
    ReportApplier applier(reader.sweep().objective);
    const auto add = [&](auto report) {
      applier.apply(report, trial);
      into.add(std::move(report));
    };
    notes = read_saved_log(log, path, is_last ? LogEnd::kWhole : LogEnd::kCutShort, Trial(trial),
                           parsing_rules_of(spec), {add, on_warning, add});
  }
  return notes;
}

}  // namespace

RereadOutcome reread_sweep(Database& database, const std::string& name, const SweepSpec& spec,
                           bool is_dry_run) {
  const FileLock lock = lock_sweep(database, name);
  const SweepReader reader(database, choose_sweep(database, name));
  if (reader.sweep().activity == Activity::kElsewhere)
    throw EnvironmentError(describe_runner(reader.sweep()) + "; wait, or `sweep stop` it on that host");
  // The file may have changed since, but the stored sweep's own objectives and constraints judge its trials.
  const SweepSpec stored_spec = load_sweep(reader.sweep().run.source, Purpose::kPlan).spec;
  RereadOutcome outcome;
  WarningFilter warnings;
  ScratchTrial fresh(this_host());
  for (const ListedTrial& trial : list_trials(reader, true)) {
    if (!has_final_log(trial)) continue;
    fresh.clear();
    const auto on_warning = [&](const std::string& message) {
      if (warnings.admit(message))
        outcome.warnings.push_back(fmt::format("trial {}: {}", trial.number, message));
    };
    const auto notes = read_attempts(reader, trial, spec, fresh, on_warning);
    if (!notes) {
      outcome.without_whole_log.push_back(trial.number);
      continue;
    }
    ++outcome.trials_read;
    RereadTrial result{.before = reader.trial(trial.number)};
    const SweepReader fresh_reader = fresh.finish();
    try {
      database.transaction([&] {
        result.figures = update_figures(reader, trial.number, fresh_reader);
        rejudge_trials(database, reader.sweep().id, reader.sweep().objective, trial.number);
        assess_trials(reader, stored_spec, trial.number);
        if (spec.metric_files.empty() && trial.state != State::kPruned &&
            spec.objective == reader.sweep().objective)
          replace_warnings(database, reader.sweep().id, trial.number, WarningSubject::kFigures,
                           notes->ranking_warnings);
        if (spec.metric_files.empty()) replace_units(reader, trial.number, notes->units);
        result.after = reader.trial(trial.number);
        if (is_dry_run) throw DryRun();
      });
    } catch (const DryRun&) {  // NOLINT(bugprone-empty-catch)
    }
    if (result.figures.any() || Value(result.before).identity() != Value(result.after).identity())
      outcome.changed.push_back(std::move(result));
  }
  if (!is_dry_run && !outcome.changed.empty())
    database.transaction([&] { remove_unused_metric_names(reader); });
  return outcome;
}

}  // namespace sweep
