#include "orchestrator/store/timelines.h"

#include <fmt/format.h>

#include <unordered_map>

#include "orchestrator/model/json.h"
#include "orchestrator/store/usage_rows.h"

namespace sweep {

void each_timeline(const SweepReader& reader, const std::function<void(const Timeline&)>& visit,
                   std::int64_t first, std::int64_t last) {
  Database& database = reader.database();
  const std::int64_t sweep_id = reader.sweep().id;
  std::unordered_map<std::int64_t, std::string> names;
  database.each_row("SELECT id, name FROM metric_name WHERE sweep_id = ?1", {sweep_id},
                    [&](const Row& row) { names[row.integer(0)] = row.text(1); });
  const std::string select_usage = fmt::format(
      "SELECT {} FROM usage_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY first_epoch", usage_columns());

  const auto load = [&](const Row& trial) {
    Timeline timeline{trial.integer(0), parse_json(trial.text(1)).value_or(Value()).fields()};
    const Database::Arguments key = {sweep_id, timeline.trial};
    std::vector<Epoch>& epochs = timeline.epochs;
    database.each_row(R"(SELECT epoch, attempt, seconds, name_id, value
                         FROM epoch_record LEFT JOIN metric_record USING (sweep_id, trial, epoch)
                         WHERE sweep_id = ?1 AND trial = ?2 ORDER BY epoch)",
                      key, [&](const Row& row) {
                        if (epochs.empty() || epochs.back().number != row.integer(0))
                          epochs.push_back({row.integer(0), static_cast<int>(row.integer(1)), row.real(2)});
                        if (!row.is_null(3))
                          epochs.back().metrics.push_back({names[row.integer(3)], row.real(4)});
                      });
    if (epochs.empty()) return;
    database.each_row(select_usage, key, [&](const Row& row) { timeline.usage.push_back(usage_in(row)); });
    visit(timeline);
  };
  database.each_row(R"(SELECT trial, coalesce(params_with_defaults, params) FROM trial_record
                       WHERE sweep_id = ?1 AND trial BETWEEN ?2 AND ?3 ORDER BY trial)",
                    {sweep_id, first, last}, load);
}

Timeline load_timeline(const SweepReader& reader, std::int64_t trial) {
  Timeline found{trial};
  each_timeline(
      reader, [&](const Timeline& timeline) { found = timeline; }, trial, trial);
  return found;
}

bool has_more_epochs_than(const SweepReader& reader, std::int64_t count) {
  return !reader.database()
              .value("SELECT 1 FROM epoch_record WHERE sweep_id = ?1 LIMIT 1 OFFSET ?2",
                     {reader.sweep().id, count})
              .is_null();
}

std::vector<AttemptSpan> attempt_spans(const SweepReader& reader) {
  std::vector<AttemptSpan> spans;
  reader.database().each_row(
      fmt::format(
          R"(SELECT trial, attempt, {}, (julianday(started_at) - julianday(min(started_at) OVER ())) * 86400,
                            seconds, startup_seconds
                     FROM attempt_record WHERE sweep_id = ?1 ORDER BY started_at, trial)",
          reader.state_sql()),
      {reader.sweep().id}, [&](const Row& row) {
        spans.push_back({row.integer(0), static_cast<int>(row.integer(1)), row.text(2),
                         std::round(row.real(3) * 1000) / 1000, row.real(4), row.real(5)});
      });
  return spans;
}

}  // namespace sweep
