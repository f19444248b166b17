#pragma once

// Finds trials whose results are the same although their parameters are not.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/trial_figures.h"

namespace sweep {

// A reason why the sweep's ranking may mislead.
struct RankingWarning {
  std::string subject;  // stays the same while the text grows with the sweep
  std::string text;
};

struct VaryingParameter {
  std::string name;
  std::optional<std::int64_t> choices;
};

// Removes the curves that differ between identical trainings, such as times, and those that only repeat a
// parameter.
void keep_comparable_curves(TrialFigures& trial);

// Whether two trainings would hardly give these figures by chance. A test function's plateau, such as 0,
// would.
bool is_distinctive(const TrialFigures& trial);

// While the sweep is not `is_complete`, a parameter is judged only once its values have all been tried.
std::vector<RankingWarning> find_identical_results(std::vector<TrialFigures> trials,
                                                   const std::vector<VaryingParameter>& parameters,
                                                   bool is_complete);

}  // namespace sweep
