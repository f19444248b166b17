#include "orchestrator/store/sweep_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"
#include "orchestrator/model/sweep_name.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/ranking.h"

namespace sweep {
namespace {

// Local trials die with their `sweep` process, but a cluster's jobs do not.
bool has_lost_its_trials(const StoredSweep& sweep) {
  return sweep.activity == Activity::kDead && sweep.detached_attempts == 0;
}

Fields with_json_parsed(Fields row) {
  for (auto& [name, value] : row) {
    if (name == "params" || name == "command" || name == "code_hashes") value = parse_json(value.argument());
    if (name == "current" || name == "warm" || name == "discarded" ||
        (name == "feasible" && !value.is_null()))
      value = value.real() != 0;
  }
  return row;
}

}  // namespace

std::string SweepReader::state_sql() const {
  return has_lost_its_trials(sweep_) ? "CASE state WHEN 'running' THEN 'interrupted' ELSE state END"
                                     : "state";
}

std::string SweepReader::reason_sql() const {
  return has_lost_its_trials(sweep_) ? "CASE state WHEN 'running' THEN 'lost' ELSE reason END" : "reason";
}

std::vector<StoredParameter> SweepReader::parameters() const {
  std::vector<StoredParameter> found;
  database_.each_row(
      "SELECT name, varies AND place IS NOT NULL, choices, is_computed FROM parameter_name WHERE sweep_id = "
      "?1 ORDER BY place IS "
      "NULL, place, rowid",
      {sweep_.id}, [&](const Row& row) {
        found.push_back({row.text(0), row.integer(1) != 0, row.value(2).integer(), row.integer(3) != 0});
      });
  return found;
}

std::vector<std::string> SweepReader::metric_names() const {
  std::vector<std::string> names;
  database_.each_row("SELECT name FROM metric_name WHERE sweep_id = ?1 ORDER BY id", {sweep_.id},
                     [&](const Row& row) { names.push_back(row.text(0)); });
  return names;
}

TrialCounts SweepReader::count_trials(bool with_outdated) const {
  TrialCounts trials;
  for (const State state : kAllStates) trials.counts[state] = 0;
  std::int64_t current = 0;
  database_.each_row(
      fmt::format("SELECT {}, position IS NOT NULL FROM trial_record WHERE sweep_id = ?1", state_sql()),
      {sweep_.id}, [&](const Row& row) {
        const bool is_current = row.integer(1) != 0;
        ++(is_current ? current : trials.outdated);
        if (is_current || with_outdated) ++trials.counts[state_named(row.text(0)).value_or(State::kPending)];
      });
  trials.counts[State::kPending] += std::max(count_waiting_points(database_, sweep_.id) * sweep_.repeats,
                                             sweep_.planned.value_or(0) - current);
  for (const auto& [state, count] : trials.counts) trials.total += count;
  return trials;
}

std::optional<PointScore> SweepReader::best() const {
  if (!sweep_.other_objectives.empty()) {
    const Ranking front = rank_front(*this, {.count = 1});
    if (front.rows.empty() || front.has_pruned) return std::nullopt;
    const std::int64_t first = front.rows.front().trials.front();
    return PointScore{first, front.rows.front().figures.front().real(),
                      field(trial(first), "params").fields()};
  }
  std::vector<PointScore> best = best_points(1);
  return best.empty() ? std::nullopt : std::optional(std::move(best.front()));
}

std::vector<PointScore> SweepReader::best_points(std::int64_t count) const {
  std::vector<PointScore> best;
  if (!sweep_.objective) return best;
  database_.each_row(
      fmt::format(
          R"(SELECT {}, coalesce(params_with_defaults, params) FROM trial_record
                     WHERE sweep_id = ?1 AND objective IS NOT NULL AND position IS NOT NULL AND feasible IS NOT 0
                     {} ORDER BY 2 {}, 1 LIMIT ?2)",
          sweep_.repeats == 1 ? "trial, objective" : "min(trial), avg(objective)",
          sweep_.repeats == 1 ? "" : fmt::format("GROUP BY position HAVING count(*) = {}", sweep_.repeats),
          sweep_.objective->goal == Goal::kMaximize ? "DESC" : "ASC"),
      {sweep_.id, count}, [&](const Row& row) {
        best.push_back({row.integer(0), row.real(1), parse_json(row.text(2)).value_or(Value()).fields()});
      });
  return best;
}

std::vector<Fields> SweepReader::running_trials() const {
  std::vector<Fields> running;
  database_.each_row(
      fmt::format(
          "SELECT trial, epochs, params FROM trials WHERE sweep = ?1 AND {} = 'running' ORDER BY trial",
          state_sql()),
      {sweep_.name}, [&](const Row& row) { running.push_back(with_json_parsed(row.fields())); });
  return running;
}

std::int64_t SweepReader::count_infeasible() const {
  if (sweep_.constraints.empty()) return 0;
  return database_
      .value(
          "SELECT count(*) FROM trial_record WHERE sweep_id = ?1 AND feasible = 0 AND position IS NOT NULL",
          {sweep_.id})
      .integer()
      .value_or(0);
}

std::optional<std::int64_t> SweepReader::first_failed() const {
  return database_
      .value(
          "SELECT min(trial) FROM trial_record WHERE sweep_id = ?1 AND state = 'failed' AND position IS NOT "
          "NULL",
          {sweep_.id})
      .integer();
}

std::optional<std::int64_t> SweepReader::first_trial_at(std::int64_t key) const {
  return database_
      .value("SELECT min(trial) FROM trial_record WHERE sweep_id = ?1 AND position = ?2", {sweep_.id, key})
      .integer();
}

std::optional<std::int64_t> SweepReader::last_trial() const {
  return database_.value("SELECT max(trial) FROM trial_record WHERE sweep_id = ?1", {sweep_.id}).integer();
}

bool SweepReader::has_reason(Reason reason) const {
  return !database_
              .value("SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND reason = ?2 LIMIT 1",
                     {sweep_.id, name_of(reason)})
              .is_null();
}

std::vector<Fields> SweepReader::rows_of_trial(std::int64_t number, const std::string& view,
                                               const std::string& columns) const {
  const std::string state = fmt::format("{} AS state, {} AS reason", state_sql(), reason_sql());
  std::vector<Fields> rows;
  database_.each_row(fmt::format("SELECT {} FROM {} WHERE sweep = ?1 AND trial = ?2 ORDER BY 1",
                                 fmt::format(fmt::runtime(columns), state), view),
                     {sweep_.name, number},
                     [&](const Row& row) { rows.push_back(with_json_parsed(row.fields())); });
  if (!rows.empty()) return rows;
  const Value last = last_trial();
  throw UsageError(
      fmt::format("{} has no trial {}; {}", sweep_called(sweep_.name), number,
                  last.is_null() ? "none has started" : "those started so far are 0 to " + last.argument()));
}

std::map<std::int64_t, std::vector<std::int64_t>> SweepReader::trials_by_fold_count() const {
  std::map<std::int64_t, std::vector<std::int64_t>> trials;
  database_.each_row(
      R"(SELECT trial, 1 + (SELECT count(*) FROM fold_record AS f WHERE f.sweep_id = ?1 AND f.trial = t.trial)
                        FROM trial_record AS t WHERE sweep_id = ?1 AND state = 'completed' AND position IS NOT NULL)",
      {sweep_.id}, [&](const Row& row) { trials[row.integer(1)].push_back(row.integer(0)); });
  return trials;
}

bool SweepReader::has_folds() const {
  // An objective that comes only after the last fold is the script's own summary of them all.
  // CROSS JOIN keeps SQLite from scanning all the metrics.
  return sweep_.objective &&
         !database_
              .value(R"(SELECT 1 FROM fold_record AS f CROSS JOIN metric_record AS m USING (sweep_id, trial)
      WHERE f.sweep_id = ?1 AND m.epoch < f.first_epoch
        AND m.name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?2) LIMIT 1)",
                     {sweep_.id, sweep_.objective->name})
              .is_null();
}

Fields SweepReader::trial(std::int64_t number) const {
  return rows_of_trial(number, "trials",
                       "sweep, trial, {}, params, objective, epochs, seconds, current, trial_seed, "
                       "trial_repeat, feasible, error, note")
      .front();
}

std::vector<Fields> SweepReader::attempts(std::int64_t trial) const {
  return rows_of_trial(
      trial, "attempts",
      "attempt, {}, detail, host, pid, started_at, seconds, exit_code, signal, cpu_seconds, peak_rss_bytes, "
      "command, cwd, git_commit, script_hash, gpus, error_tail, startup_seconds, warm, queued_at, slurm_job, "
      "run, code_hashes, error, discarded");
}

StoredRun SweepReader::run_of(std::int64_t trial, std::int64_t attempt) const {
  const Value run =
      database_.value("SELECT run_id FROM attempt_record WHERE sweep_id = ? AND trial = ? AND attempt = ?",
                      {sweep_.id, trial, attempt});
  return load_run(database_, run.integer().value_or(sweep_.run.id));
}

Fields SweepReader::varying(const Point& point) const {
  Fields found;
  for (const auto& [name, varies, choices, is_computed] : parameters()) {
    if (const Value* value = varies ? find_path(point, name) : nullptr) found.push_back({name, *value});
  }
  return found;
}

std::string SweepReader::metrics_seen() const {
  const std::vector<std::string> names = metric_names();
  return "its trials reported " + (names.empty() ? "none" : printable(join(names, ", ")));
}

Fields SweepReader::last_metrics(std::int64_t trial) const {
  Fields metrics;
  // GROUP BY would sort the whole curve in a temporary file, and so fail on a full disk.
  std::map<std::int64_t, double> last_values;
  database_.each_row(
      "SELECT name_id, value FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY epoch",
      {sweep_.id, trial}, [&](const Row& row) { last_values[row.integer(0)] = row.real(1); });
  for (const auto& [id, value] : last_values)
    metrics.push_back(
        {database_.value("SELECT name FROM metric_name WHERE id = ?1", {id}).argument(), value});
  return metrics;
}

void SweepReader::epochs(std::optional<std::int64_t> trial, RowSink& sink) const {
  epochs_from(trial, 0, sink);
}

void SweepReader::last_epochs(std::int64_t trial, std::int64_t count, RowSink& sink) const {
  const Value first = database_.value(
      "SELECT epoch FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY epoch DESC LIMIT 1 OFFSET "
      "?3",
      {sweep_.id, trial, count - 1});
  epochs_from(trial, first.integer().value_or(0), sink);
}

void SweepReader::epochs_from(std::optional<std::int64_t> trial, std::int64_t first, RowSink& sink) const {
  std::vector<std::string> columns = {"trial", "epoch", "seconds"};
  std::map<std::int64_t, std::size_t> column_of_metric;
  database_.each_row("SELECT id, name FROM metric_name WHERE sweep_id = ?1 ORDER BY id", {sweep_.id},
                     [&](const Row& row) {
                       column_of_metric[row.integer(0)] = columns.size();
                       columns.push_back("metrics." + row.text(1));
                     });
  sink.begin(columns);
  std::vector<Value> cells;
  database_.each_row(
      R"(SELECT trial, epoch, seconds, name_id, value FROM epoch_record LEFT JOIN metric_record USING (sweep_id, trial, epoch)
                        WHERE sweep_id = ?1 AND trial BETWEEN ?2 AND ?3 AND epoch >= ?4 ORDER BY trial, epoch)",
      {sweep_.id, trial.value_or(0), trial.value_or(INT64_MAX), first}, [&](const Row& row) {
        if (cells.empty() || cells[0].integer() != row.integer(0) || cells[1].integer() != row.integer(1)) {
          if (!cells.empty()) sink.add(cells);
          cells = {row.value(0), row.value(1), row.value(2)};
          cells.resize(columns.size());
        }
        const auto column = column_of_metric.find(row.integer(3));
        if (column != column_of_metric.end()) cells[column->second] = row.real(4);
      });
  if (!cells.empty()) sink.add(cells);
  sink.end();
}

}  // namespace sweep
