#include "orchestrator/scheduler/attempt.h"

#include "orchestrator/model/signal_race.h"
#include "orchestrator/scheduler/verdict.h"

namespace sweep {

bool Attempt::accept(EpochReport& report) {
  extreme_.add_to(report, trial_);
  if (pruning_ != nullptr && !pruned_) pruned_ = pruning_->before_report(trial_, report);
  // How far a pruned trial gets before the signal reaches it is chance, and must not affect the search.
  ran_past_prune_ |= pruned_ && !was_pruned_at_step_ && (report.epoch > trial_.epochs || report.supersedes);
  if (ran_past_prune_) return false;

  apply_report(trial_, report, spec_.objective);
  for (const Metric& metric : report.metrics) metrics_seen_.insert(metric.name);
  if (pruning_ != nullptr && !pruned_) pruned_ = pruning_->after_report(trial_, report);
  return true;
}

bool Attempt::accept(StepReport& report) {
  std::vector<StepFigure> accepted;
  accepted.reserve(report.figures.size());
  for (StepFigure& figure : report.figures) {
    if (auto derived = extreme_.derive_from(figure, trial_)) accept(std::move(*derived), accepted);
    accept(std::move(figure), accepted);
  }
  report.figures = std::move(accepted);
  return !report.figures.empty();
}

void Attempt::accept(StepFigure figure, std::vector<StepFigure>& accepted) {
  const bool is_objective = spec_.objective && figure.metric.name == spec_.objective->name;
  const bool is_checked = is_objective && pruning_ != nullptr && !pruned_;
  if (is_checked) pruned_ = pruning_->before_step(trial_, figure);
  was_pruned_at_step_ |= is_checked && pruned_;
  ran_past_prune_ |= was_pruned_at_step_ ? is_objective && figure.step > trial_.objective_steps.back().epoch
                                         : pruned_ && figure.epoch > trial_.epochs;
  if (ran_past_prune_) return;

  if (is_objective) apply_step(trial_, figure);
  if (is_checked && !pruned_) pruned_ = pruning_->after_step(trial_, figure);
  was_pruned_at_step_ |= is_checked && pruned_;
  if (pruning_ != nullptr) set_metric(unfinished_epoch_.metrics, figure.metric);
  if (is_objective) unfinished_epoch_.epoch = std::max<std::int64_t>(figure.epoch, 1);
  accepted.push_back(std::move(figure));
}

std::optional<EpochReport> Attempt::take_unfinished_epoch() {
  if (!was_pruned_at_step_) return std::nullopt;
  const Curve& epochs = trial_.objective_curve;
  if (!epochs.empty() && is_same_value(epochs.back().value, trial_.objective_steps.back().value))
    return std::nullopt;
  unfinished_epoch_.epoch = std::max(unfinished_epoch_.epoch, trial_.epochs);
  apply_report(trial_, unfinished_epoch_, spec_.objective);
  return std::move(unfinished_epoch_);
}

Verdict Attempt::judge(const Exit& exit, bool is_stopping) const {
  Verdict verdict = judge_outcome(exit, is_stopping);
  if (spec_.objective) verdict.best_step = best_step_of(trial_, *spec_.objective);
  return verdict;
}

Verdict Attempt::judge_outcome(const Exit& exit, bool is_stopping) const {
  if (pruned_) {
    const bool was_at_last_epoch = !exit.forced_reason && exit.code == 0 && !ran_past_prune_;
    if (!was_at_last_epoch) return *pruned_;
  } else if (is_stopping && !exit.forced_reason && is_interrupted_by_stop(exit)) {
    return {.reason = Reason::kStopped};
  }
  return judge_exit(exit, trial_, spec_.objective, metrics_seen_);
}

}  // namespace sweep
