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
};

inline ParsingRules parsing_rules_of(const SweepSpec& spec) {
  if (!spec.objective) return {.scraper = Scraper(spec.scrape), .other_figures = spec.other_figures()};
  const Objective& objective = *spec.objective;
  ParsingRules rules{objective.name, Scraper(spec.scrape), objective.averages_folds};
  if (objective.summary == Summary::kBest) rules.best_goal = objective.goal;
  if (const auto extreme = extreme_named(objective.name)) rules.best_goal = extreme->goal;
  rules.other_figures = spec.other_figures();
  return rules;
}

}  // namespace sweep
