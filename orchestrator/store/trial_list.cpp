#include "orchestrator/store/trial_list.h"

#include <fmt/format.h>

#include "orchestrator/model/json.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/store/history.h"

namespace sweep {

std::vector<ListedTrial> list_trials(const SweepReader& reader, bool with_outdated) {
  std::vector<ListedTrial> trials;
  reader.database().each_row(
      fmt::format(
          R"(SELECT trial, {}, {}, current, params, objective, seconds, epochs, feasible IS 0, note FROM trials
                     WHERE sweep = ?1 AND (current OR ?2) ORDER BY trial)",
          reader.state_sql(), reader.reason_sql()),
      {reader.sweep().name, with_outdated}, [&](const Row& row) {
        trials.push_back({row.integer(0), state_named(row.text(1)).value_or(State::kPending), row.value(2),
                          row.integer(3) != 0, parse_json(row.text(4)).value_or(Value()).fields(),
                          row.real(5), row.real(6), row.integer(7), row.integer(8) != 0, row.value(9)});
      });
  return trials;
}

double score_in_ranking(const SweepReader& reader, const ListedTrial& trial) {
  const StoredSweep& sweep = reader.sweep();
  if (trial.state != State::kPruned || !sweep.objective) return trial.objective;
  Trial loaded{.number = trial.number};
  load_objective(reader.database(), sweep.id, *sweep.objective, loaded);
  return result_of(trial.state, reason_named(trial.reason.argument()), loaded, *sweep.objective).objective;
}

Seconds mean_epoch_seconds(const SweepReader& reader, std::int64_t trial, std::int64_t last) {
  const Value mean = reader.database().value(
      "SELECT avg(seconds) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2 AND epoch <= ?3",
      {reader.sweep().id, trial, last});
  return mean.is_null() ? NAN : mean.real();
}

Fields latest_sources(const SweepReader& reader, std::int64_t trial, std::int64_t rows) {
  Fields sources;
  reader.database().each_row(
      R"(SELECT (SELECT name FROM metric_name WHERE id = name_id), (SELECT name FROM source_name WHERE id = source)
         FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY epoch DESC LIMIT ?3)",
      {reader.sweep().id, trial, rows}, [&](const Row& row) {
        if (find_field(sources, row.text(0)) == nullptr) sources.push_back({row.text(0), row.value(1)});
      });
  return sources;
}

bool is_suspended(const SweepReader& reader) {
  const StoredSweep& sweep = reader.sweep();
  return sweep.activity == Activity::kRunning && reader.database().host().is_suspended(sweep.run.runner);
}

std::string fingerprint(const SweepReader& reader) {
  const StoredSweep& sweep = reader.sweep();
  std::vector<Value> parts = {sweep.run.token,
                              static_cast<int>(sweep.activity),
                              sweep.planned,
                              is_suspended(reader),
                              count_waiting_points(reader.database(), sweep.id),
                              load_replication_verdict(reader)};
  reader.database().each_row(
      R"(SELECT state, count(*), total(attempts), total(seconds), total(objective),
                group_concat(trial || note), group_concat(trial || confirmation), total(CASE state WHEN 'running' THEN
                  (SELECT count(*) FROM epoch_record AS e WHERE e.sweep_id = ?1 AND e.trial = t.trial) +
                  (SELECT count(*) FROM metric_record AS m WHERE m.sweep_id = ?1 AND m.trial = t.trial) +
                  (SELECT total((SELECT max(step) FROM step_record WHERE sweep_id = ?1 AND trial = t.trial AND name_id = n.id))
                   FROM metric_name AS n WHERE n.sweep_id = ?1) END)
         FROM trial_record AS t WHERE sweep_id = ?1 GROUP BY state)",
      {sweep.id}, [&](const Row& row) { parts.emplace_back(row.values()); });
  return Value(std::move(parts)).json();
}

}  // namespace sweep
