#include "orchestrator/store/history.h"

#include <algorithm>

namespace sweep {
namespace {

std::int64_t last_epoch(Database& database, std::int64_t sweep_id, std::int64_t trial) {
  return database
      .value("SELECT max(epoch) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2", {sweep_id, trial})
      .integer()
      .value_or(0);
}

}  // namespace

History load_history(Database& database, std::int64_t sweep_id, const SweepSpec& spec) {
  History history;
  database.each_row(
      "SELECT trial, position, state, objective, seed, attempts, failures, numbering FROM trial_record WHERE "
      "sweep_id = ?1 ORDER BY trial",
      {sweep_id}, [&](const Row& row) {
        const std::int64_t number = row.integer(0);
        history.next_number = number + 1;
        if (row.is_null(1)) return;
        const std::int64_t position = row.integer(1);
        history.taken_positions.push_back(position);
        const auto state = state_named(row.text(2));
        if (state == State::kFailed) {
          ++history.failed;
        } else if (state == State::kCompleted) {
          ++history.completed;

          if (spec.objective &&
              (!history.best || is_better(spec.objective->goal, row.real(3), history.best->objective))) {
            history.best = {number, row.real(3), spec.space.at(position)};
          }
        } else {
          history.unfinished.push_back({
              .number = number,
              .position = position,
              .point = spec.space.at(position),
              .seed = row.integer(4),
              .attempts = static_cast<int>(row.integer(5)),
              .failures = static_cast<int>(row.integer(6)),
              .numbering = static_cast<Numbering>(row.integer(7)),
              .epochs = last_epoch(database, sweep_id, number),
              .objective_curve =
                  spec.objective ? load_curve(database, sweep_id, number, spec.objective->name) : Curve(),
          });
        }
      });
  history.outdated = history.next_number - std::ssize(history.taken_positions);
  std::ranges::sort(history.taken_positions);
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

Curve load_curve(Database& database, std::int64_t sweep_id, std::int64_t trial, const std::string& metric) {
  Curve curve;
  database.each_row(R"(SELECT epoch, value FROM metric_record WHERE sweep_id = ?1 AND trial = ?2
                         AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3))",
                    {sweep_id, trial, metric}, [&](const Row& row) { curve[row.integer(0)] = row.real(1); });
  return curve;
}

}  // namespace sweep
