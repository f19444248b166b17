#include "orchestrator/store/comparability.h"

#include <algorithm>

#include "orchestrator/model/json.h"

namespace sweep {

std::map<std::string, TrialsByUnit> mixed_units(const SweepReader& reader) {
  std::map<std::string, std::vector<std::int64_t>> by_text;  // few differ, so each is parsed once
  reader.database().each_row(R"(SELECT units, trial FROM trial_record
                                WHERE sweep_id = ?1 AND units IS NOT NULL AND position IS NOT NULL AND state = 'completed')",
                             {reader.sweep().id},
                             [&](const Row& row) { by_text[row.text(0)].push_back(row.integer(1)); });
  std::map<std::string, TrialsByUnit> figures;
  for (const auto& [text, trials] : by_text) {
    const Value units = parse_json(text).value_or(Value());
    for (const auto& [name, unit] : units.fields()) {
      std::vector<std::int64_t>& all = figures[name][unit.argument()];
      all.insert(all.end(), trials.begin(), trials.end());
      std::ranges::sort(all);
    }
  }
  std::erase_if(figures, [](const auto& each) { return each.second.size() == 1; });
  return figures;
}

void replace_units(const SweepReader& reader, std::int64_t trial, const Fields& units) {
  reader.database().execute("UPDATE trial_record SET units = ?3 WHERE sweep_id = ?1 AND trial = ?2",
                            {reader.sweep().id, trial, units.empty() ? Value() : units});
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
