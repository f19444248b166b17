#include "orchestrator/app/add_point.h"

#include <algorithm>

#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/config/given_values.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/added_points.h"

namespace sweep {

AddOutcome add_point(Database& database, const StoredSweep& sweep,
                     const std::vector<std::string>& assignments) {
  refuse_if_watched(sweep);
  if (sweep.run.source.is_replication)
    throw UsageError("this sweep holds the runs of `sweep replicate`; add the point to its own");
  const SweepSpec spec = load_sweep(sweep.run.source, Purpose::kPlan).spec;
  GivenValues given = read_assignments(assignments, spec.space);
  AddOutcome outcome{.outside = std::move(given.outside)};
  database.transaction([&] {
    const auto latest = find_sweep(database, sweep.name);
    if (!latest || latest->space != sweep.space)
      throw EnvironmentError("the sweep has just changed; add the point again");
    const SweepReader reader(database, *latest);
    const auto best = reader.best();
    const auto point = complete_point(spec.space, given.values, best ? best->point : Point(), spec.seed);
    if (!point) throw UsageError("'when' or 'exclude' rules out this point; change it, or the rule");
    for (const Parameter& parameter : spec.space.parameters()) {
      const Value* value = find_path(point->point, parameter.name);
      const bool is_given = find_field(given.values, parameter.name) != nullptr;
      if (value == nullptr || !(is_given || parameter.varies())) continue;
      outcome.shown.push_back({parameter.name, *value});
      const Value* best_value = best ? find_path(best->point, parameter.name) : nullptr;
      if (!is_given && best_value != nullptr && best_value->identity() == value->identity())
        outcome.filled_from = best->trial;
    }
    outcome.earlier_trial = reader.first_trial_at(point->key);
    outcome.was_queued = std::ranges::count(AddedPointReader(sweep.id, spec.space).read_new(database),
                                            point->key, &RequestedPoint::key) > 0;
    if (outcome.earlier_trial || outcome.was_queued) return;
    insert_added_point(database, sweep.id, given.values, *point);
    update_planned_trials(database, sweep.id, spec);
  });
  return outcome;
}

}  // namespace sweep
