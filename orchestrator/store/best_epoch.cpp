#include "orchestrator/store/best_epoch.h"

#include <fmt/format.h>

#include <map>

namespace sweep {
namespace {

constexpr const char* kValuesOfMetric = R"(FROM metric_record WHERE sweep_id = ?1 AND trial = ?2
    AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3))";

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

Value best_epoch(const SweepReader& reader, std::int64_t trial) {
  const auto& objective = reader.sweep().objective;
  if (!objective) return {};
  const auto best_of = [&](const std::string& metric) {
    return reader.database().value(
        fmt::format("SELECT epoch {} AND abs(value) < 9e999 ORDER BY value {}, epoch LIMIT 1",
                    kValuesOfMetric, objective->goal == Goal::kMaximize ? "DESC" : "ASC"),
        {reader.sweep().id, trial, metric});
  };
  Value epoch = best_of(objective->name);
  if (const auto extreme = extreme_named(objective->name); extreme && epoch.is_null())
    epoch = best_of(extreme->metric);
  return epoch;
}

Value metric_at(const SweepReader& reader, std::int64_t trial, const std::string& metric,
                const Value& epoch) {
  static const std::string kQuery = fmt::format(
      R"(SELECT value {0} AND epoch = coalesce((SELECT epoch {0} AND epoch <= ?4 ORDER BY epoch DESC LIMIT 1),
                                               (SELECT epoch {0} AND epoch > ?4 ORDER BY epoch LIMIT 1)))",
      kValuesOfMetric);
  return reader.database().value(kQuery, {reader.sweep().id, trial, metric, epoch});
}

Fields metrics_at(const SweepReader& reader, std::int64_t trial, const Value& epoch) {
  if (epoch.is_null()) return {};
  std::map<std::int64_t, double> values;
  reader.database().each_row(
      "SELECT name_id, value, epoch <= ?3 FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY "
      "epoch",
      {reader.sweep().id, trial, epoch}, [&](const Row& row) {
        if (row.integer(2) != 0 || !values.contains(row.integer(0))) values[row.integer(0)] = row.real(1);
      });
  Fields metrics;
  for (const auto& [id, value] : values)
    metrics.push_back(
        {reader.database().value("SELECT name FROM metric_name WHERE id = ?1", {id}).argument(), value});
  return metrics;
}

}  // namespace sweep
