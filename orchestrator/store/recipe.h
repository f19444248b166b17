#pragma once

// What must stay the same for a sweep's results to be comparable.

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

Fields recipe_of(const SweepSpec& spec);

struct RecipeChange {
  std::string setting;
  std::string before;
  std::string after;
  bool needs_consent = false;  // otherwise it gets a warning
};

std::vector<RecipeChange> recipe_changes(const Fields& stored, const Fields& wanted);

}  // namespace sweep
