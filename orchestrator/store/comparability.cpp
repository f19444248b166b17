#include "orchestrator/store/comparability.h"

#include <algorithm>

#include "orchestrator/model/json.h"

namespace sweep {

std::map<std::string, TrialsByUnit> mixed_units(const SweepReader& reader) {
  constexpr const char* kResults =
      "FROM trial_record WHERE sweep_id = ?1 AND position IS NOT NULL AND state = 'completed'";
  std::map<std::string, TrialsByUnit> figures;
  std::map<std::int64_t, Fields> by_trial;
  reader.database().each_row(std::string("SELECT trial, units ") + kResults + " AND units IS NOT NULL",
                             {reader.sweep().id}, [&](const Row& row) {
                               const Fields& units = by_trial[row.integer(0)] =
                                   parse_json(row.text(1)).value_or(Value()).fields();
                               for (const auto& [name, unit] : units)
                                 figures[name][unit.argument()].push_back(row.integer(0));
                             });
  for (auto& [name, units] : figures) {
    const auto is_magnitude = [](const auto& each) {
      return each.first.find_first_not_of("kKMG") == std::string::npos;
    };
    if (std::ranges::none_of(units, is_magnitude)) continue;
    reader.database().each_row(std::string("SELECT trial ") + kResults, {reader.sweep().id},
                               [&, &name = name, &units = units](const Row& row) {
                                 if (find_field(by_trial[row.integer(0)], name) == nullptr)
                                   units[""].push_back(row.integer(0));
                               });
  }
  std::erase_if(figures, [](const auto& each) { return each.second.size() == 1; });
  return figures;
}

std::vector<std::int64_t> pruned_behind_infeasible(const SweepReader& reader) {
  std::vector<std::int64_t> trials;
  const auto& objective = reader.sweep().objective;
  if (!objective || reader.count_infeasible() == 0) return trials;
  const auto leader = reader.best();
  // Multiplying by ?3 makes lower better. With no leader, ?4 and ?5 are NULL, and every pruned trial counts.
  reader.database().each_row(
      R"(WITH curve AS NOT MATERIALIZED (SELECT trial, epoch, ?3 * value AS loss FROM metric_record
                        WHERE sweep_id = ?1 AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?2))
         SELECT t.trial FROM trial_record AS t
         WHERE sweep_id = ?1 AND position IS NOT NULL AND state = 'pruned' AND reason != 'patience' AND (?4 IS NULL OR
           EXISTS (SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND position IS NOT NULL AND feasible = 0 AND ?3 * objective < ?3 * ?5)
           AND (SELECT own.loss < leader.loss FROM curve AS own JOIN curve AS leader USING (epoch)
                WHERE own.trial = t.trial AND leader.trial = ?4 ORDER BY epoch DESC))
         ORDER BY t.trial)",
      {reader.sweep().id, objective->name, objective->goal == Goal::kMaximize ? -1 : 1,
       leader ? Value(leader->trial) : Value(), leader ? Value(leader->objective) : Value()},
      [&](const Row& row) { trials.push_back(row.integer(0)); });
  return trials;
}

}  // namespace sweep
