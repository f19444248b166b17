#pragma once

#include <optional>
#include <set>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/running_extreme.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/search/pruning_tracker.h"

namespace sweep {

// One attempt as the scheduler sees it: what it has reported, whether it was pruned, and what its exit means.
class Attempt {
 public:
  // `pruning` is null if the sweep has no early stopping. It and `spec` must outlive the attempt.
  Attempt(Trial trial, const SweepSpec& spec, PruningTracker* pruning)
      : trial_(std::move(trial)), spec_(spec), pruning_(pruning), extreme_(spec.objective) {}

  Trial& trial() { return trial_; }

  // Applies the report to the trial, and consults the pruner. It may add the objective to the report; see
  // `RunningExtreme`. Returns false if the report must be dropped.
  bool accept(EpochReport& report);
  // The same. It removes the figures that must be dropped.
  bool accept(StepReport& report);

  // If the attempt was pruned at a step, its last epoch has not been reported. This returns that report.
  std::optional<EpochReport> take_unfinished_epoch();

  bool is_pruned() const { return pruned_.has_value(); }
  void skip_pruning() { pruning_ = nullptr; }

  // `is_stopping` says that the whole run is being stopped. Retries are not decided here.
  Verdict judge(const Exit& exit, bool is_stopping) const;

 private:
  void accept(StepFigure figure, std::vector<StepFigure>& accepted);
  Verdict judge_outcome(const Exit& exit, bool is_stopping) const;

  Trial trial_;
  const SweepSpec& spec_;
  PruningTracker* pruning_;
  RunningExtreme extreme_;
  std::set<std::string> metrics_seen_;
  std::optional<Verdict> pruned_;
  bool ran_past_prune_ = false;  // it reported a later epoch or step than the one that it was pruned at
  bool was_pruned_at_step_ = false;
  EpochReport unfinished_epoch_;  // the latest values that came with steps
};

}  // namespace sweep
