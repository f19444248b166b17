#include "orchestrator/store/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "orchestrator/model/json.h"
#include "orchestrator/model/running_extreme.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/run_time.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {
namespace {

std::int64_t last_epoch(Database& database, std::int64_t sweep_id, std::int64_t trial) {
  return database
      .value("SELECT max(epoch) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2", {sweep_id, trial})
      .integer()
      .value_or(0);
}

// For a plain grid, only a finished trial's integer columns are read, which keeps resuming quick.
class HistoryLoader {
 public:
  HistoryLoader(Database& database, std::int64_t sweep_id, const SweepSpec& spec)
      : database_(database), sweep_id_(sweep_id), spec_(spec) {}

  History load(Assessments assessments) {
    history_.added = AddedPointReader(sweep_id_, spec_.space).read_new(database_);
    if (spec_.time_budget) history_.seconds_run = seconds_run(database_, sweep_id_);
    database_.each_row(
        R"(SELECT trial, position, repeat, state, objective, reason, seed, attempts, failures, numbering, params,
                            logs_from_zero
                          FROM trial_record WHERE sweep_id = ?1 ORDER BY trial)",
        {sweep_id_}, [&](const Row& row) { add(row); });
    for (auto& [number, assessment] : assessments) {
      const auto trial = std::ranges::lower_bound(history_.trials, number, {}, &PastTrial::number);
      if (trial != history_.trials.end() && trial->number == number) trial->result.add(std::move(assessment));
    }
    history_.outdated = history_.next_number - std::ssize(history_.trials);
    return std::move(history_);
  }

 private:
  enum : int {
    kNumber,
    kKey,
    kRepeat,
    kState,
    kObjective,
    kReason,
    kSeed,
    kAttempts,
    kFailures,
    kNumbering,
    kParams,
    kLogsFromZero
  };

  void add(const Row& row) {
    history_.next_number = row.integer(kNumber) + 1;
    if (row.is_null(kKey)) return;
    const State state = state_named(row.text(kState)).value_or(State::kPending);
    PastTrial& trial = history_.trials.emplace_back(PastTrial{row.integer(kNumber),
                                                              row.integer(kKey),
                                                              static_cast<int>(row.integer(kRepeat)),
                                                              {state, row.real(kObjective)}});
    if (spec_.needs_stored_points() && trial.key >= 0) trial.coordinates = coordinates_of(row);
    ++history_.counts[state];
    if (!is_final(state)) return add_unfinished(trial, row);
    if (!spec_.early_stopping && state != State::kPruned) return;
    if (!spec_.objective) return;
    Trial loaded{.number = trial.number};
    load_objective(database_, sweep_id_, *spec_.objective, loaded);
    if (!loaded.objective_curve.empty() || !loaded.objective_steps.empty())
      trial.result = result_of(state, reason_named(row.text(kReason)), loaded, *spec_.objective);
    trial.curve = std::move(loaded.objective_curve);
    trial.steps = std::move(loaded.objective_steps);
  }

  void add_unfinished(const PastTrial& trial, const Row& row) {
    history_.unfinished.push_back(
        {.number = trial.number,
         .key = trial.key,
         .point = trial.key < 0 ? outside_point(trial.key) : spec_.space.point_at(coordinates_of(row)),
         .seed = row.integer(kSeed),
         .attempts = static_cast<int>(row.integer(kAttempts)),
         .failures = static_cast<int>(row.integer(kFailures)),
         .numbering = static_cast<Numbering>(row.integer(kNumbering)),
         .epochs = last_epoch(database_, sweep_id_, trial.number),
         .repeat = trial.repeat,
         .is_detached = trial.result.state == State::kQueued || trial.result.state == State::kRunning,
         .logs_from_zero = row.integer(kLogsFromZero) != 0});
    if (spec_.objective) load_objective(database_, sweep_id_, *spec_.objective, history_.unfinished.back());
  }

  Point outside_point(std::int64_t key) const {
    for (const auto* points : {&spec_.start_points, &history_.added}) {
      if (const auto found = std::ranges::find(*points, key, &RequestedPoint::key); found != points->end())
        return found->point;
    }
    throw std::logic_error("a current trial is neither in the space nor asked for");
  }

  Coordinates coordinates_of(const Row& row) const {
    if (spec_.space.size()) return spec_.space.coordinates_at(row.integer(kKey));
    return spec_.space.locate(parse_json(row.text(kParams)).value_or(Value()).fields()).value();
  }

  Database& database_;
  std::int64_t sweep_id_;
  const SweepSpec& spec_;
  History history_;
};

}  // namespace

History load_history(Database& database, const StoredSweep& sweep, const SweepSpec& spec,
                     Assessments assessments) {
  History history = HistoryLoader(database, sweep.id, spec).load(std::move(assessments));
  history.best = SweepReader(database, sweep).best();
  if (const auto coordinates = history.best ? spec.space.locate(history.best->point) : std::nullopt)
    history.best->point = spec.space.point_at(*coordinates);
  return history;
}

std::optional<std::int64_t> last_epoch_if_lost(Database& database, std::int64_t sweep_id,
                                               const Trial& trial) {
  return database
      .value(
          R"(SELECT (SELECT coalesce(max(epoch), 0) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2 AND attempt = ?3)
                 FROM trial_record WHERE sweep_id = ?1 AND trial = ?2 AND reason = 'lost')",
          {sweep_id, trial.number, trial.attempts})
      .integer();
}

bool has_results(Database& database, std::int64_t sweep_id) {
  return !database
              .value(R"(SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND state = 'completed'
                            UNION ALL SELECT 1 FROM epoch_record AS e JOIN trial_record USING (sweep_id, trial)
                            WHERE sweep_id = ?1 AND state != 'failed' LIMIT 1)",
                     {sweep_id})
              .is_null();
}

std::optional<std::string> latest_script_hash(Database& database, std::int64_t sweep_id) {
  const Value hash = database.value(
      "SELECT script_hash, max(started_at) FROM attempt_record WHERE sweep_id = ?1 AND script_hash IS NOT "
      "NULL",
      {sweep_id});
  return hash.is_null() ? std::nullopt : std::optional(hash.argument());
}

void load_objective(Database& database, std::int64_t sweep_id, const Objective& objective, Trial& trial) {
  database.each_row("SELECT numbering FROM trial_record WHERE sweep_id = ?1 AND trial = ?2",
                    {sweep_id, trial.number},
                    [&](const Row& row) { trial.numbering = static_cast<Numbering>(row.integer(0)); });
  database.each_row("SELECT first_epoch FROM fold_record WHERE sweep_id = ?1 AND trial = ?2",
                    {sweep_id, trial.number},
                    [&](const Row& row) { trial.objective_curve.start_fold(row.integer(0)); });
  const auto replay = [&](const std::string& metric) {
    constexpr const char* kRows = R"(WHERE sweep_id = ?1 AND trial = ?2
        AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3))";
    const auto metric_in = [&](const Row& row) {
      return Metric{metric, row.real(1), static_cast<MetricSource>(row.integer(2))};
    };
    RunningExtreme extreme(objective);
    database.each_row(fmt::format("SELECT step, value, source FROM step_record {}", kRows),
                      {sweep_id, trial.number, metric}, [&](const Row& row) {
                        const StepFigure figure{row.integer(0), metric_in(row)};
                        apply_step(trial, extreme.derive_from(figure, trial).value_or(figure));
                      });
    database.each_row(fmt::format("SELECT epoch, value, source FROM metric_record {}", kRows),
                      {sweep_id, trial.number, metric}, [&](const Row& row) {
                        EpochReport report{.epoch = row.integer(0), .metrics = {metric_in(row)}};
                        extreme.add_to(report, trial);
                        trial.objective_curve.set(report.epoch, report.metrics.back().value);
                        trial.objective_epoch_source = report.metrics.back().source;
                      });
  };
  replay(objective.name);
  // The trial may have run before the objective became `X.min`.
  const auto extreme = extreme_named(objective.name);
  if (extreme && trial.objective_curve.empty() && trial.objective_steps.empty()) replay(extreme->metric);
}

}  // namespace sweep
