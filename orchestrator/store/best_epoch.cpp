#include "orchestrator/store/best_epoch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sweep {
namespace {

constexpr const char* kOfMetric = R"(WHERE sweep_id = ?1 AND trial = ?2
    AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3))";

// Selects the metric's value nearest to ?4, preferring an earlier one.
std::string nearest_value_sql(const char* table, const char* column) {
  return fmt::format(
      R"(SELECT value FROM {0} {2} AND {1} = coalesce((SELECT {1} FROM {0} {2} AND {1} <= ?4 ORDER BY {1} DESC LIMIT 1),
                                                      (SELECT {1} FROM {0} {2} AND {1} > ?4 ORDER BY {1} LIMIT 1)))",
      table, column, kOfMetric);
}

// Two metrics count the same steps if they have one source and end near each other. Otherwise, as when one
// counts batches and the other epochs, they are matched by time.
std::optional<double> value_at_step(const SweepReader& reader, std::int64_t trial, const std::string& metric,
                                    const BestEpoch& best) {
  static const std::string kLast =
      fmt::format("SELECT step, source FROM step_record {} ORDER BY step DESC LIMIT 1", kOfMetric);
  static const std::string kByStep = nearest_value_sql("step_record", "step");
  static const std::string kByTime =
      fmt::format("SELECT value FROM step_record {} AND seconds <= ?4 ORDER BY step DESC LIMIT 1", kOfMetric);
  std::optional<double> value;
  if (best.step.is_null()) return value;
  bool has_same_steps = false;
  reader.database().each_row(kLast, {reader.sweep().id, trial, metric}, [&](const Row& row) {
    const auto [low, high] = std::minmax({row.integer(0), best.last_step});
    has_same_steps = row.integer(1) == best.source && high <= 2 * low + 1;
  });
  reader.database().each_row(has_same_steps ? kByStep : kByTime,
                             {reader.sweep().id, trial, metric, has_same_steps ? best.step : best.seconds},
                             [&](const Row& row) { value = row.real(0); });
  return value;
}

}  // namespace

bool scores_by_best_epoch(const SweepReader& reader) {
  const auto& objective = reader.sweep().objective;
  if (!objective || objective->averages_folds) return false;
  if (objective->summary == Summary::kBest) return true;
  const auto extreme = extreme_named(objective->name);
  return extreme && extreme->goal == objective->goal &&
         !reader.database()
              .value("SELECT 1 FROM metric_name WHERE sweep_id = ?1 AND name = ?2",
                     {reader.sweep().id, extreme->metric})
              .is_null();
}

BestEpoch best_epoch(const SweepReader& reader, std::int64_t trial) {
  const auto& objective = reader.sweep().objective;
  if (!objective) return {};
  const auto best_of = [&](const std::string& metric) {
    const Database::Arguments key = {reader.sweep().id, trial, metric};
    BestEpoch best;
    reader.database().each_row(
        fmt::format(
            R"(SELECT max(1, min(epoch, (SELECT max(epoch) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2))), step, source,
                       seconds, (SELECT max(step) FROM step_record {0})
                       FROM step_record {0} AND step = (SELECT best_step FROM trial_record WHERE sweep_id = ?1 AND trial = ?2))",
            kOfMetric),
        key, [&](const Row& row) {
          best = {row.value(0), row.value(1), row.integer(2), row.value(3), row.integer(4)};
        });
    if (!best.step.is_null()) return best;
    return BestEpoch{reader.database().value(
        fmt::format(
            "SELECT epoch FROM metric_record {} AND abs(value) < 9e999 ORDER BY value {}, epoch LIMIT 1",
            kOfMetric, objective->goal == Goal::kMaximize ? "DESC" : "ASC"),
        key)};
  };
  const BestEpoch best = best_of(objective->name);
  const auto extreme = extreme_named(objective->name);
  return extreme && best.epoch.is_null() ? best_of(extreme->metric) : best;
}

Value metric_at(const SweepReader& reader, std::int64_t trial, const std::string& metric,
                const BestEpoch& best) {
  static const std::string kQuery = nearest_value_sql("metric_record", "epoch");
  if (const auto value = value_at_step(reader, trial, metric, best))
    return std::isnan(*value) ? Value() : *value;
  if (metric == "step" && !best.step.is_null()) return best.step;
  return reader.database().value(kQuery, {reader.sweep().id, trial, metric, best.epoch});
}

Fields metrics_at(const SweepReader& reader, std::int64_t trial, const BestEpoch& best) {
  if (best.epoch.is_null()) return {};
  std::map<std::int64_t, double> values;
  reader.database().each_row(
      "SELECT name_id, value, epoch <= ?3 FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY "
      "epoch",
      {reader.sweep().id, trial, best.epoch}, [&](const Row& row) {
        if (row.integer(2) != 0 || !values.contains(row.integer(0))) values[row.integer(0)] = row.real(1);
      });
  Fields metrics;
  for (const auto& [id, value] : values) {
    const std::string name =
        reader.database().value("SELECT name FROM metric_name WHERE id = ?1", {id}).argument();
    metrics.push_back({name, name == "step" && !best.step.is_null()
                                 ? best.step
                                 : value_at_step(reader, trial, name, best).value_or(value)});
  }
  return metrics;
}

}  // namespace sweep
