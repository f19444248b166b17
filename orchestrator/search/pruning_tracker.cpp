#include "orchestrator/search/pruning_tracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using Unit = EarlyStopping::Unit;

bool names_an_evaluation(const std::string& metric) {
  const std::string name = lowercase(metric);
  return std::ranges::any_of(std::array{"val", "test", "rew", "return"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace

PruningTracker::PruningTracker(const SweepSpec& spec, const History& history)
    : spec_(spec),
      unit_(spec.early_stopping->unit),
      by_epoch_(*spec.early_stopping, *spec.objective, Unit::kEpoch),
      by_step_(*spec.early_stopping, *spec.objective, unit_ == Unit::kStep ? Unit::kStep : Unit::kReport),
      is_objective_an_evaluation_(names_an_evaluation(spec.objective->name)) {
  for (const Parameter& parameter : spec.space.parameters()) {
    if (is_epoch_count(parameter.name)) epoch_parameters_.push_back(parameter.name);
  }
  for (const PastTrial& trial : history.trials) {
    if (!trial.result.assessment.is_feasible()) continue;
    add_finished(trial.number, trial.repeat, trial.result.state, trial.curve, trial.steps);
    if (trial.result.state == State::kCompleted && !trial.curve.empty())
      completed_trial_epochs_ = trial.curve.back().epoch;
    if (trial.result.state == State::kPruned && is_compared(trial.repeat)) pruned_points_.insert(trial.key);
  }
}

void PruningTracker::add_finished(std::int64_t number, int repeat, State state, const Curve& epochs,
                                  const Curve& steps) {
  has_several_epochs_ |= epochs.size() > 1;
  has_finished_trial_ |= state == State::kCompleted || state == State::kPruned;
  if (state == State::kCompleted) completed_trial_steps_ = by_step_.length_of(steps);
  if (!is_compared(repeat)) return;
  by_epoch_.record_finished(number, epochs, state == State::kCompleted);
  by_step_.record_finished(number, steps, state == State::kCompleted);
}

bool PruningTracker::is_compared(int repeat) const {
  return repeat == 0 || spec_.early_stopping->rule == EarlyStopping::Rule::kPatience;
}

// Without steps, each epoch is one report.
bool PruningTracker::counts_epochs(const Trial& trial) const {
  return unit_ != Unit::kStep && (unit_ != Unit::kReport || trial.objective_steps.empty());
}

bool PruningTracker::counts_steps(const StepFigure& figure) const {
  if (unit_) return unit_ != Unit::kEpoch;
  if (has_several_epochs_ || figure.epoch > 1) return false;
  // Until a trial has completed, these steps may be the batches of a first epoch.
  return completed_trial_steps_ || (figure.epoch == 0 && is_objective_an_evaluation_);
}

std::optional<Verdict> PruningTracker::check(const Trial& trial, LossTable& table, const Curve& curve) {
  // In the order of `EarlyStopping::Rule`.
  constexpr std::array kReasons = {Reason::kHyperband, Reason::kMedian, Reason::kPatience, Reason::kAuto};
  const Reason reason = kReasons.at(static_cast<std::size_t>(spec_.early_stopping->rule));
  if (!is_compared(trial.repeat)) {
    if (!pruned_points_.contains(trial.key)) return std::nullopt;
    return Verdict{reason, "the first trial of its point was pruned"};
  }
  const std::int64_t planned = table.unit() == Unit::kEpoch ? planned_epochs(trial) : 0;
  const auto explanation =
      table.record(trial.number, curve, planned) ? table.reason_to_prune(trial.number) : std::nullopt;
  if (!explanation) return std::nullopt;
  pruned_points_.insert(trial.key);
  return Verdict{reason, *explanation};
}

std::optional<Verdict> PruningTracker::check_epochs(const Trial& trial) {
  return counts_epochs(trial) ? check(trial, by_epoch_, trial.objective_curve) : std::nullopt;
}

std::optional<Verdict> PruningTracker::before_report(const Trial& trial, const EpochReport& report) {
  if (report.supersedes) {
    by_epoch_.remove(trial.number);
    reported_after_objective_.erase(trial.number);
    // When resuming from a checkpoint, the last attempt may have been interrupted just before its pruning.
    return report.epoch > trial.epochs ? check_epochs(trial) : std::nullopt;
  }
  if (!trial.objective_curve.contains(trial.epochs)) return std::nullopt;
  if (report.epoch == trial.epochs && !report.metrics.empty()) reported_after_objective_.insert(trial.number);
  if (report.epoch <= trial.epochs) return std::nullopt;
  const bool was_last = reported_after_objective_.erase(trial.number) == 0;
  objective_ends_epoch_ = was_last && objective_ends_epoch_.value_or(true);
  return check_epochs(trial);
}

std::optional<Verdict> PruningTracker::after_report(const Trial& trial, const EpochReport& report) {
  has_several_epochs_ |= trial.objective_curve.size() > 1;
  const bool is_over = objective_ends_epoch_ == true && report.epoch == trial.epochs &&
                       trial.objective_curve.contains(trial.epochs);
  return is_over && !may_be_last_epoch(trial) ? check_epochs(trial) : std::nullopt;
}

std::optional<Verdict> PruningTracker::before_step(const Trial& trial, const StepFigure& figure) {
  if (figure.supersedes) by_step_.remove(trial.number);
  const Curve& steps = trial.objective_steps;
  if (figure.supersedes || steps.empty() || figure.step <= steps.back().epoch || !counts_steps(figure))
    return std::nullopt;
  return check(trial, by_step_, steps);
}

std::optional<Verdict> PruningTracker::after_step(const Trial& trial, const StepFigure& figure) {
  const std::int64_t length = by_step_.length_of(trial.objective_steps);
  const bool may_be_last = completed_trial_steps_.value_or(length) == length;
  return counts_steps(figure) && !may_be_last ? check(trial, by_step_, trial.objective_steps) : std::nullopt;
}

std::int64_t PruningTracker::planned_epochs(const Trial& trial) const {
  std::int64_t planned = 0;
  for (const std::string& name : epoch_parameters_) {
    if (const Value* asked = find_path(trial.point, name))
      planned = std::max(planned, asked->integer().value_or(0));
  }
  return planned;
}

bool PruningTracker::may_be_last_epoch(const Trial& trial) const {
  for (const std::string& name : epoch_parameters_) {
    const Value* asked = find_path(trial.point, name);
    if (asked != nullptr && asked->integer() == trial.epochs) return true;
  }
  return completed_trial_epochs_.value_or(trial.epochs) == trial.epochs;
}

std::optional<std::string> PruningTracker::warn_if_too_short(const Trial& trial) const {
  const Curve& steps = trial.objective_steps;
  const std::string objective = in_quotes(spec_.objective->name);
  if (unit_ == Unit::kStep && steps.empty())
    return fmt::format(
        "'early_terminate' counts steps, but {} came with none, so no trial can be pruned; remove 'unit'",
        objective);
  const bool is_by_step = unit_ ? !counts_epochs(trial) : !has_several_epochs_ && !steps.empty();
  const LossTable& table = is_by_step ? by_step_ : by_epoch_;
  const std::int64_t length = table.length_of(is_by_step ? steps : trial.objective_curve);
  const std::int64_t earliest = spec_.early_stopping->earliest_pruning();
  if (length > earliest) return std::nullopt;
  std::string advice = spec_.early_stopping->rule == EarlyStopping::Rule::kPatience
                           ? "lower 'patience' or 'min_iter'"
                           : "lower 'min_iter'";
  if (length <= 1) advice = "report it during training too";
  const bool can_count_steps = spec_.early_stopping->rule != EarlyStopping::Rule::kAuto;
  if (can_count_steps && table.unit() != Unit::kStep && !steps.empty() && steps.back().epoch > earliest)
    advice += ", or set 'unit: step'";
  if (table.unit() == Unit::kEpoch && steps.size() > earliest)
    advice = can_count_steps ? "set 'unit: report' or 'unit: step'" : "set 'unit: report'";
  return fmt::format(
      "'early_terminate' cannot prune a trial like this one: it first checks at {0} {1}, and {2} ended at "
      "{0} {3}; {4}",
      name_of(table.unit()), earliest, objective, length, advice);
}

void PruningTracker::on_infeasible(const Trial& trial) {
  by_epoch_.remove(trial.number);
  by_step_.remove(trial.number);
  if (is_compared(trial.repeat)) pruned_points_.erase(trial.key);
  reported_after_objective_.erase(trial.number);
}

std::optional<std::string> PruningTracker::on_end(const Trial& trial, State state) {
  const bool is_first = !has_finished_trial_;
  // A late line may have changed an earlier epoch, so the curves are recorded again, as a resumed run would
  // load them.
  add_finished(trial.number, trial.repeat, state, trial.objective_curve, trial.objective_steps);
  if (is_compared(trial.repeat) && state != State::kPruned) pruned_points_.erase(trial.key);
  reported_after_objective_.erase(trial.number);
  if (state != State::kCompleted) return std::nullopt;
  completed_trial_epochs_ = trial.epochs;
  return is_first ? warn_if_too_short(trial) : std::nullopt;
}

}  // namespace sweep
