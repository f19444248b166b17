#include "orchestrator/views/fold_warning.h"

#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {

std::string fold_warning(const SweepReader& reader) {
  const auto& objective = reader.sweep().objective;
  if (!objective) return "";
  if (!objective->averages_folds) {
    if (!reader.has_folds()) return "";
    return fmt::format(
        "Trials start their epochs over, and only the {} run of epochs counts. If these are folds, add "
        "'folds: mean' to 'metric'; "
        "`sweep run --accept-changes` then ranks the finished trials again.",
        objective->summary == Summary::kBest || extreme_named(objective->name) ? "best" : "last");
  }
  const auto trials = reader.trials_by_fold_count();
  if (trials.empty()) return "";
  const auto& [fewest, short_trials] = *trials.begin();
  if (trials.size() > 1) {
    return fmt::format("The means may not be comparable: trial {} has {}, and trial {} has {}.",
                       short_trials.front(), count_with_noun(fewest, "fold"), trials.rbegin()->second.front(),
                       trials.rbegin()->first);
  }
  return fewest > 1 ? ""
                    : "No trial's epochs were seen to start over, so 'folds: mean' had no folds to average.";
}

}  // namespace sweep
