#include "orchestrator/store/trial_figures.h"

#include <fmt/format.h>

#include "orchestrator/model/json.h"

namespace sweep {
namespace {

constexpr int kTrialsFromEachEnd = 200;
constexpr int kMaxFigures = 60;  // of one trial

void load_curves(const SweepReader& reader, TrialFigures& trial) {
  const auto add = [&](const Row& row) { trial.curves[row.text(0)].push_back(row.real(1)); };
  const Database::Arguments key = {reader.sweep().id, trial.trial, kMaxFigures};
  reader.database().each_row(
      R"(SELECT name, value FROM metric_record AS m CROSS JOIN metric_name AS n ON n.id = name_id
                                WHERE m.sweep_id = ?1 AND trial = ?2 ORDER BY epoch DESC, name_id DESC LIMIT ?3)",
      key, add);
  const auto& objective = reader.sweep().objective;
  if (!objective || trial.curves[objective->name].size() > 1) return;
  reader.database().each_row(R"(SELECT ?4, value FROM step_record WHERE sweep_id = ?1 AND trial = ?2
                                  AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?4)
                                ORDER BY step DESC LIMIT ?3)",
                             {reader.sweep().id, trial.trial, kMaxFigures, objective->name}, add);
}

}  // namespace

std::vector<TrialFigures> load_trials_with_ties(const SweepReader& reader) {
  std::map<std::int64_t, std::pair<TrialFigures, std::string>> rows;
  for (const char* order : {"ASC", "DESC"}) {
    reader.database().each_row(
        fmt::format(
            R"(SELECT trial, repeat, objective, coalesce(params_with_defaults, params) FROM trial_record
                       WHERE sweep_id = ?1 AND state = 'completed' AND position IS NOT NULL ORDER BY trial {} LIMIT ?2)",
            order),
        {reader.sweep().id, kTrialsFromEachEnd}, [&](const Row& row) {
          rows[row.integer(0)] = {{.trial = row.integer(0),
                                   .repeat = static_cast<int>(row.integer(1)),
                                   .objective = row.is_null(2) ? std::nullopt : std::optional(row.real(2))},
                                  row.text(3)};
        });
  }
  std::map<std::optional<double>, int> counts;
  for (const auto& [number, row] : rows) ++counts[row.first.objective];
  std::vector<TrialFigures> trials;
  if (counts.size() == rows.size()) return trials;
  for (auto& [number, row] : rows) {
    TrialFigures& trial = trials.emplace_back(std::move(row.first));
    trial.point = parse_json(row.second).value_or(Value()).fields();
    if (counts[trial.objective] > 1) load_curves(reader, trial);
  }
  return trials;
}

}  // namespace sweep
