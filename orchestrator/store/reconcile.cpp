#include "orchestrator/store/reconcile.h"

#include <set>

#include "orchestrator/model/json.h"
#include "orchestrator/model/judge.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/history.h"

namespace sweep {
namespace {

void name_parameters(Database& database, std::int64_t sweep_id, const Space& space) {
  database.execute("UPDATE parameter_name SET place = NULL WHERE sweep_id = ?1", {sweep_id});
  for (int place = 0; const Parameter& parameter : space.parameters()) {
    database.execute(R"(INSERT INTO parameter_name VALUES (?1, ?2, ?3, ?4, nullif(?5, 0), ?6)
                        ON CONFLICT (sweep_id, name) DO UPDATE SET place = ?3, varies = ?4, choices = nullif(?5, 0), is_computed = ?6)",
                     {sweep_id, parameter.name, place++, parameter.varies(), parameter.choices.size(),
                      parameter.formula != nullptr});
  }
}

}  // namespace

void mark_lost(Database& database, std::int64_t sweep_id, bool keeps_detached) {
  // Nobody saw these attempts end, so their epochs are the best measure of their time.
  database.execute(
      R"(UPDATE attempt_record AS a SET state = 'interrupted', reason = 'lost',
                        detail = CASE WHEN queued_at IS NULL THEN 'its orchestrator died' ELSE 'its job was given up' END,
                        seconds = (SELECT sum(seconds) FROM epoch_record AS e
                                   WHERE (e.sweep_id, e.trial, e.attempt) = (a.sweep_id, a.trial, a.attempt))
                      WHERE sweep_id = ?1 AND state IN ('queued', 'running') AND NOT (?2 AND queued_at IS NOT NULL AND
                        (SELECT position FROM trial_record AS t WHERE t.sweep_id = ?1 AND t.trial = a.trial) IS NOT NULL))",
      {sweep_id, keeps_detached});
  database.execute(R"(UPDATE trial_record AS t SET state = 'interrupted', reason = 'lost',
                        seconds = coalesce(seconds, 0) + (SELECT total(seconds) FROM attempt_record AS a
                                   WHERE (a.sweep_id, a.trial, a.attempt) = (t.sweep_id, t.trial, t.attempts))
                      WHERE sweep_id = ?1 AND state IN ('queued', 'running') AND 'interrupted' = (SELECT state FROM attempt_record AS a
                                   WHERE (a.sweep_id, a.trial, a.attempt) = (t.sweep_id, t.trial, t.attempts)))",
                   {sweep_id});
}

void update_trial_keys(Database& database, std::int64_t sweep_id, const SweepSpec& spec) {
  const Space& space = spec.space;
  name_parameters(database, sweep_id, space);
  std::set<std::int64_t> requested;
  for (const RequestedPoint& each : spec.start_points) requested.insert(each.key);
  for (const RequestedPoint& each : AddedPointReader(sweep_id, space).read_new(database))
    requested.insert(each.key);
  // A `default` can make two stored trials one point. Then a completed one, else the older, is current.
  std::vector<std::pair<std::int64_t, std::int64_t>> trials;
  database.each_row(
      "SELECT trial, repeat FROM trial_record WHERE sweep_id = ?1 ORDER BY state != 'completed', trial",
      {sweep_id}, [&](const Row& row) { trials.emplace_back(row.integer(0), row.integer(1)); });
  std::set<std::pair<std::int64_t, std::int64_t>> taken;
  for (const auto& [trial, repeat] : trials) {
    const Value params = database.value("SELECT params FROM trial_record WHERE sweep_id = ?1 AND trial = ?2",
                                        {sweep_id, trial});
    const Point created = parse_json(params.argument()).value_or(Value()).fields();
    const Point point = space.with_defaults(created);
    const auto place = space.locate(created);
    const std::int64_t own_key = place ? space.key_of(*place) : key_outside_space(point);
    const bool belongs =
        repeat < spec.repeats && ((place && !spec.source.is_replication) || requested.contains(own_key));
    const Value key = belongs && taken.emplace(own_key, repeat).second ? Value(own_key) : Value();
    database.execute(
        "UPDATE trial_record SET position = ?3, params_with_defaults = ?4 WHERE sweep_id = ?1 AND trial = ?2",
        {sweep_id, trial, key, Value(point).json() == Value(created).json() ? Value() : Value(point)});
  }
}

void rejudge_trials(Database& database, std::int64_t sweep_id, const std::optional<Objective>& objective,
                    std::optional<std::int64_t> only_trial) {
  std::vector<std::pair<std::int64_t, bool>> trials;
  database.each_row(
      R"(SELECT trial, state = 'pruned' FROM trial_record WHERE sweep_id = ?1 AND trial BETWEEN ?2 AND ?3
                       AND (state IN ('completed', 'pruned') OR state = 'failed' AND reason IN ('diverged', 'no_metric')))",
      {sweep_id, only_trial.value_or(0), only_trial.value_or(INT64_MAX)},
      [&](const Row& row) { trials.emplace_back(row.integer(0), row.integer(1) != 0); });
  for (const auto& [number, is_pruned] : trials) {
    Trial trial{.number = number};
    if (objective) load_objective(database, sweep_id, *objective, trial);
    database.execute("UPDATE trial_record SET best_step = ?3 WHERE sweep_id = ?1 AND trial = ?2",
                     {sweep_id, number, objective ? best_step_of(trial, *objective) : std::nullopt});
    if (is_pruned) continue;
    const Verdict verdict = objective ? judge_curve(*objective, trial) : Verdict{};
    const Value state = name_of(verdict.attempt_state());
    const Value reason = verdict.reason ? Value(name_of(*verdict.reason)) : Value();
    database.execute(
        "UPDATE trial_record SET state = ?3, reason = ?4, objective = ?5, feasible = NULL "
        "WHERE sweep_id = ?1 AND trial = ?2",
        {sweep_id, number, state, reason, verdict.objective});
    database.execute(
        R"(UPDATE attempt_record SET state = ?3, reason = ?4, detail = nullif(?5, '') WHERE sweep_id = ?1 AND trial = ?2
                          AND attempt = (SELECT attempts FROM trial_record WHERE sweep_id = ?1 AND trial = ?2))",
        {sweep_id, number, state, reason, verdict.detail});
  }
}

void reopen(Database& database, std::int64_t sweep_id, State state) {
  database.execute(R"(UPDATE trial_record SET state = 'pending', reason = NULL, feasible = NULL, failures = 0
                      WHERE sweep_id = ?1 AND state = ?2 AND position IS NOT NULL)",
                   {sweep_id, name_of(state)});
}

}  // namespace sweep
