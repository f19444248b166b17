#include "orchestrator/store/entry_writer.h"

#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/store/profiles.h"
#include "orchestrator/store/trial_warnings.h"
#include "orchestrator/store/usage_rows.h"

namespace sweep {

void EntryWriter::write(std::span<const JournalEntry> entries, bool ends_run,
                        const std::function<void()>& finish) {
  try {
    database_.transaction([&] {
      if (database_.value("SELECT run_id FROM sweep_record WHERE id = ?1", {sweep_id_}).integer() !=
          run_id_) {
        throw EnvironmentError("another run has taken this sweep over, or it was deleted");
      }
      for (const JournalEntry& entry : entries) {
        std::visit([&](const auto& event) { add(entry.trial, entry.attempt, event); }, entry.event);
      }
      if (ends_run)
        database_.execute("UPDATE run_record SET ended_at = ?2 WHERE id = ?1", {run_id_, utc_timestamp()});
      finish();
    });
  } catch (...) {
    without_epochs_.clear();
    metric_ids_.forget();
    code_ids_.forget();
    throw;
  }
}

void EntryWriter::add(std::int64_t trial, int attempt, const AttemptBegun& begun) {
  if (attempt == 1) without_epochs_.insert(trial);
  const Value state = name_of(begun.is_queued ? State::kQueued : State::kRunning);
  // Earlier attempts' time is kept only if they stored an epoch.
  database_.execute(
      R"(INSERT INTO trial_record (sweep_id, trial, state, attempts, position, seed, params, repeat)
                       VALUES (?1, ?2, ?8, ?3, ?4, ?5, ?6, ?7)
                       ON CONFLICT (sweep_id, trial) DO UPDATE SET state = ?8, reason = NULL, attempts = ?3,
                         seconds = (SELECT trial_record.seconds FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2))",
      {sweep_id_, trial, attempt, begun.key, begun.seed, begun.point, begun.repeat, state});
  database_.execute(
      "INSERT INTO attempt_record (sweep_id, trial, attempt, run_id, state, started_at, queued_at) VALUES "
      "(?, ?, ?, ?, ?, ?, ?)",
      {sweep_id_, trial, attempt, run_id_, state, begun.started_at,
       begun.is_queued ? begun.started_at : Value()});
}

void EntryWriter::add(std::int64_t trial, int attempt, const JobAssigned& known) {
  database_.execute(
      "UPDATE attempt_record SET slurm_job = ?4 WHERE sweep_id = ?1 AND trial = ?2 AND attempt = ?3 AND node "
      "IS NULL",
      {sweep_id_, trial, attempt, known.job});
}

void EntryWriter::add(std::int64_t trial, int attempt, const Launch& launch) {
  database_.execute(
      R"(UPDATE attempt_record SET pid = ?4, command = ?5, cwd = ?6, git_commit = ?7, script_hash = ?8, gpus = ?9,
                         warm = ?10
                       WHERE sweep_id = ?1 AND trial = ?2 AND attempt = ?3)",
      {sweep_id_, trial, attempt, launch.pid, launch.command, launch.cwd, launch.git_commit,
       launch.script_hash, launch.gpus, launch.is_warm});
  if (!launch.node) return;
  database_.execute(
      R"(UPDATE attempt_record SET state = 'running', node = ?4, slurm_job = ?5, started_at = coalesce(?6, started_at)
                       WHERE sweep_id = ?1 AND trial = ?2 AND attempt = ?3)",
      {sweep_id_, trial, attempt, launch.node, launch.job, launch.started_at});
  database_.execute("UPDATE trial_record SET state = 'running' WHERE sweep_id = ?1 AND trial = ?2",
                    {sweep_id_, trial});
}

void EntryWriter::add(std::int64_t trial, int attempt, const EpochReport& report) {
  const bool is_first_report = without_epochs_.erase(trial) > 0;
  if (report.supersedes && !is_first_report) {
    database_.execute("DELETE FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 AND epoch >= ?3",
                      {sweep_id_, trial, report.epoch});
    database_.execute("DELETE FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2 AND epoch >= ?3",
                      {sweep_id_, trial, report.epoch});
    database_.execute("DELETE FROM usage_record WHERE sweep_id = ?1 AND trial = ?2 AND first_epoch >= ?3",
                      {sweep_id_, trial, report.epoch});
    delete_profiles(database_, sweep_id_, {trial, report.epoch, INT64_MAX});
    database_.execute("DELETE FROM fold_record WHERE sweep_id = ?1 AND trial = ?2 AND first_epoch >= ?3",
                      {sweep_id_, trial, report.epoch});
    if (report.epoch > 1)
      database_.execute(
          "UPDATE usage_record SET last_epoch = ?3 - 1 WHERE sweep_id = ?1 AND trial = ?2 AND last_epoch >= "
          "?3",
          {sweep_id_, trial, report.epoch});
    else
      database_.execute("UPDATE trial_record SET seconds = NULL WHERE sweep_id = ?1 AND trial = ?2",
                        {sweep_id_, trial});
  }
  if (report.starts_fold)
    database_.execute("INSERT OR IGNORE INTO fold_record VALUES (?, ?, ?)", {sweep_id_, trial, report.epoch});
  if (report.logs_from_zero)
    database_.execute("UPDATE trial_record SET logs_from_zero = 1 WHERE sweep_id = ?1 AND trial = ?2",
                      {sweep_id_, trial});
  if (report.detected_numbering) {
    database_.execute("UPDATE trial_record SET numbering = ?3 WHERE sweep_id = ?1 AND trial = ?2",
                      {sweep_id_, trial, static_cast<int>(*report.detected_numbering)});
  }
  database_.execute(R"(INSERT INTO epoch_record VALUES (?1, ?2, ?3, ?4, ?5)
                       ON CONFLICT (sweep_id, trial, epoch) DO UPDATE SET seconds = ?5 WHERE ?6)",
                    {sweep_id_, trial, report.epoch, attempt, report.seconds, report.seconds.has_value()});
  for (const Metric& metric : report.metrics) {
    database_.execute("INSERT OR REPLACE INTO metric_record VALUES (?, ?, ?, ?, ?, ?)",
                      {sweep_id_, trial, report.epoch, metric_ids_.id_of(metric.name), metric.value,
                       static_cast<int>(metric.source)});
  }
}

void EntryWriter::add(std::int64_t trial, int, const StepReport& report) {
  steps_.add(trial, report);
}

void EntryWriter::add(std::int64_t trial, int, const UsageReport& report) {
  insert_usage("usage_record", trial, report);
  insert_profile(database_, sweep_id_, trial, report, false);
}

void EntryWriter::add(std::int64_t trial, int, const StepWindow& window) {
  if (window.is_first()) {
    database_.execute("DELETE FROM window_record WHERE sweep_id = ?1 AND trial = ?2 AND last_epoch >= ?3",
                      {sweep_id_, trial, window.usage.first_epoch});
    delete_profiles(database_, sweep_id_, {trial, window.usage.first_epoch, INT64_MAX, true});
  }
  insert_usage("window_record", trial, window.usage);
  insert_profile(database_, sweep_id_, trial, window.usage, true);
}

void EntryWriter::insert_usage(std::string_view table, std::int64_t trial, const UsageReport& report) {
  Database::Arguments cells = {sweep_id_, trial};
  append_usage(report, cells);
  static const std::string kColumnsAndValues = " (sweep_id, trial, " + usage_columns() + ") VALUES (" +
                                               join(std::vector<std::string>(cells.size(), "?"), ", ") + ")";
  database_.execute(fmt::format("INSERT OR REPLACE INTO {}{}", table, kColumnsAndValues), cells);
}

void EntryWriter::add(std::int64_t trial, int attempt, const AttemptEnded& ended) {
  without_epochs_.erase(trial);
  steps_.end_attempt(trial);
  const auto& [exit, verdict, failures, pruning_warnings, wants_assessment] = ended;
  const Value reason = verdict.reason ? Value(name_of(*verdict.reason)) : Value();
  const Value seconds = exit.is_timed ? Value(exit.seconds) : Value();
  const bool has_failed = verdict.attempt_state() == State::kFailed;
  database_.execute(
      R"(UPDATE attempt_record SET state = ?4, reason = ?5, seconds = ?6, exit_code = ?7, signal = ?8, cpu_seconds = ?9,
                         peak_rss_bytes = ?10, detail = nullif(?11, ''), error_tail = nullif(?12, ''), startup_seconds = ?13,
                         code_id = ?14, printed_error = nullif(?15, '')
                       WHERE sweep_id = ?1 AND trial = ?2 AND attempt = ?3)",
      {sweep_id_, trial, attempt, name_of(verdict.attempt_state()), reason, seconds, exit.code, exit.signal,
       exit.cpu_seconds, exit.peak_memory_bytes, verdict.detail, has_failed ? exit.error_tail : "",
       exit.startup_seconds, code_ids_.id_of(exit.code_hashes), verdict.printed_error(exit)});
  database_.execute(
      R"(UPDATE trial_record SET state = ?3, reason = ?4, objective = ?5, failures = ?6, seconds = coalesce(seconds, 0) + ?7,
                         best_step = ?8, units = ?9
                       WHERE sweep_id = ?1 AND trial = ?2)",
      {sweep_id_, trial, name_of(verdict.trial_state()), verdict.will_retry ? Value() : reason,
       verdict.objective, failures, seconds, verdict.best_step, exit.units.empty() ? Value() : exit.units});
  const auto store_warnings = [&](WarningSubject subject, const std::vector<std::string>& warnings) {
    if (attempt > 1 || !warnings.empty()) replace_warnings(database_, sweep_id_, trial, subject, warnings);
  };
  store_warnings(WarningSubject::kFigures, exit.ranking_warnings);
  store_warnings(WarningSubject::kParameters, exit.parameter_warnings);
  store_warnings(WarningSubject::kPruning, pruning_warnings);
}

void EntryWriter::add(std::int64_t trial, int, const PruningWarnings& warnings) {
  replace_warnings(database_, sweep_id_, trial, WarningSubject::kPruning, warnings.texts);
}

void EntryWriter::add(std::int64_t, int, const RunTime& time) {
  database_.execute("UPDATE run_record SET seconds = ?2 WHERE id = ?1", {run_id_, time.seconds});
}

void EntryWriter::add(std::int64_t, int, const SearchEnded&) {
  database_.execute("UPDATE sweep_record SET planned = 0 WHERE id = ?1", {sweep_id_});
}

}  // namespace sweep
