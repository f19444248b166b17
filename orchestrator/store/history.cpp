#include "orchestrator/store/history.h"

#include "orchestrator/model/json.h"
#include "orchestrator/model/running_extreme.h"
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

  History load() {
    database_.each_row(
        R"(SELECT trial, position, repeat, state, objective, reason, seed, attempts, failures, numbering, params
                          FROM trial_record WHERE sweep_id = ?1 ORDER BY trial)",
        {sweep_id_}, [&](const Row& row) { add(row); });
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
    kParams
  };

  void add(const Row& row) {
    history_.next_number = row.integer(kNumber) + 1;
    if (row.is_null(kKey)) return;
    const State state = state_named(row.text(kState)).value_or(State::kPending);
    PastTrial& trial = history_.trials.emplace_back(PastTrial{row.integer(kNumber),
                                                              row.integer(kKey),
                                                              static_cast<int>(row.integer(kRepeat)),
                                                              {state, row.real(kObjective)}});
    if (spec_.needs_stored_points()) trial.coordinates = coordinates_of(row);
    ++history_.counts[state];
    if (!is_final(state)) return add_unfinished(trial, row);
    if (!spec_.early_stopping && state != State::kPruned) return;
    const Curve curve = curve_of(trial.number);
    if (curve.empty()) return;
    for (const auto& [epoch, value] : curve) trial.curve.push_back(value);
    trial.result = result_of(state, reason_named(row.text(kReason)), curve, *spec_.objective);
  }

  void add_unfinished(const PastTrial& trial, const Row& row) {
    history_.unfinished.push_back(
        {.number = trial.number,
         .key = trial.key,
         .point = spec_.space.point_at(coordinates_of(row)),
         .seed = row.integer(kSeed),
         .attempts = static_cast<int>(row.integer(kAttempts)),
         .failures = static_cast<int>(row.integer(kFailures)),
         .numbering = static_cast<Numbering>(row.integer(kNumbering)),
         .epochs = last_epoch(database_, sweep_id_, trial.number),
         .objective_curve = curve_of(trial.number),
         .repeat = trial.repeat,
         .is_detached = trial.result.state == State::kQueued || trial.result.state == State::kRunning});
  }

  Curve curve_of(std::int64_t trial) const {
    return spec_.objective ? load_curve(database_, sweep_id_, trial, *spec_.objective) : Curve();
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

History load_history(Database& database, const StoredSweep& sweep, const SweepSpec& spec) {
  History history = HistoryLoader(database, sweep.id, spec).load();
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

Curve load_curve(Database& database, std::int64_t sweep_id, std::int64_t trial, const Objective& objective) {
  Curve curve;
  database.each_row("SELECT first_epoch FROM fold_record WHERE sweep_id = ?1 AND trial = ?2",
                    {sweep_id, trial}, [&](const Row& row) { curve.start_fold(row.integer(0)); });
  const auto each_value = [&](const std::string& metric, const auto& use) {
    database.each_row(R"(SELECT epoch, value FROM metric_record WHERE sweep_id = ?1 AND trial = ?2
                           AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3))",
                      {sweep_id, trial, metric}, [&](const Row& row) { use(row.integer(0), row.real(1)); });
  };
  each_value(objective.name, [&](std::int64_t epoch, double value) { curve.set(epoch, value); });
  // The trial may have run before the objective became `X.min`.
  if (const auto extreme = extreme_named(objective.name); extreme && curve.empty()) {
    RunningExtreme running(objective);
    each_value(extreme->metric, [&](std::int64_t epoch, double value) {
      EpochReport report{.epoch = epoch, .metrics = {{extreme->metric, value}}};
      running.add_to(report, curve);
      curve.set(epoch, report.metrics.back().value);
    });
  }
  return curve;
}

}  // namespace sweep
