#include "orchestrator/views/ranking_warnings.h"

#include <fmt/format.h>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

std::string fold_warning(const SweepReader& reader) {
  const auto& objective = reader.sweep().objective;
  if (!objective) return "";
  if (!objective->averages_folds) {
    if (!reader.has_folds()) return "";
    return fmt::format(
        "Trials seem to have several folds, but are ranked by their {} value alone. To rank by the mean, add "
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
                    : "No trial was seen to start a second fold, so 'folds: mean' had none to average. Print "
                      "a line such "
                      "as 'Fold 2' before each, or report a figure named 'fold'.";
}

}  // namespace

std::vector<std::string> ranking_warnings(const SweepReader& reader) {
  constexpr std::size_t kMaxTrialWarnings = 5;
  std::vector<std::string> warnings;
  for (const auto& [text, trials] : trials_by_warning(reader)) {
    if (warnings.size() == kMaxTrialWarnings) break;
    warnings.push_back(fmt::format("Trial{} {}: {}.", trials.size() == 1 ? "" : "s", format_numbers(trials),
                                   printable(text)));
  }
  warnings.push_back(fold_warning(reader));
  std::erase(warnings, "");
  return warnings;
}

}  // namespace sweep
