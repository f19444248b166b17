#include "orchestrator/model/running_extreme.h"

#include <algorithm>

namespace sweep {

RunningExtreme::RunningExtreme(const std::optional<Objective>& objective)
    : extreme_(objective ? extreme_named(objective->name) : std::nullopt), objective_(objective) {}

void RunningExtreme::add_to(EpochReport& report, const Trial& trial) {
  if (!extreme_) return;
  const Curve& curve = trial.objective_curve;
  const auto find = [&](const std::string& name) {
    return std::ranges::find(report.metrics, name, &Metric::name);
  };
  if (find(objective_->name) != report.metrics.end()) return extreme_.reset();
  const auto reported = find(extreme_->metric);
  if (reported == report.metrics.end()) return;

  // Each fold has its own extreme.
  std::int64_t first_epoch = 0;
  if (objective_->averages_folds) {
    const auto later_fold = std::ranges::upper_bound(curve.fold_starts(), report.epoch);
    if (later_fold != curve.fold_starts().begin()) first_epoch = *std::prev(later_fold);
    if (report.starts_fold) first_epoch = report.epoch;
  }
  double value = reported->value;
  const auto earlier = curve.before(report.epoch);
  if (!earlier.empty() && earlier.back().epoch >= first_epoch &&
      is_better(extreme_->goal, earlier.back().value, value))
    value = earlier.back().value;
  if (!objective_->averages_folds && !trial.objective_steps.empty() &&
      do_steps_count(trial, reported->source,
                     last_step_value_ && is_same_value(*last_step_value_, reported->value),
                     std::ssize(earlier) + 1) &&
      is_better(extreme_->goal, trial.objective_steps.back().value, value))
    value = trial.objective_steps.back().value;
  report.metrics.push_back({objective_->name, value, reported->source});
}

std::optional<StepFigure> RunningExtreme::derive_from(const StepFigure& figure, const Trial& trial) {
  if (extreme_ && figure.metric.name == objective_->name) extreme_.reset();
  if (!extreme_ || figure.metric.name != extreme_->metric) return std::nullopt;
  last_step_value_ = figure.metric.value;
  StepFigure derived = figure;
  derived.metric.name = objective_->name;
  const auto earlier = trial.objective_steps.before(figure.step);
  if (!earlier.empty() && trial.objective_step_source == figure.metric.source &&
      is_better(extreme_->goal, earlier.back().value, figure.metric.value))
    derived.metric.value = earlier.back().value;
  return derived;
}

}  // namespace sweep
