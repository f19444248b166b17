#pragma once

#include <string>

#include "orchestrator/ingest/scraper.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What a sweep file says about reading figures.
struct ParsingRules {
  std::string objective;
  Scraper scraper;
  bool averages_folds = false;
  std::optional<Goal> best_goal;           // set if the objective's best value counts, and not its last
  std::vector<std::string> other_figures;  // which the other objectives and the constraints need
  bool uses_trial_time = false;            // as an objective, or in a constraint
};

inline ParsingRules parsing_rules_of(const SweepSpec& spec) {
  ParsingRules rules{.scraper = Scraper(spec.scrape),
                     .other_figures = spec.other_figures(),
                     .uses_trial_time = spec.judges_by("seconds")};
  if (!spec.objective) return rules;
  const Objective& objective = *spec.objective;
  rules.objective = objective.name;
  rules.averages_folds = objective.averages_folds;
  if (objective.summary == Summary::kBest) rules.best_goal = objective.goal;
  if (const auto extreme = extreme_named(objective.name)) rules.best_goal = extreme->goal;
  return rules;
}

}  // namespace sweep
