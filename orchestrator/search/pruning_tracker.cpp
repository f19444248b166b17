#include "orchestrator/search/pruning_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sweep {

PruningTracker::PruningTracker(const SweepSpec& spec, const History& history)
    : spec_(spec), pruner_(make_pruner(*spec.early_stopping, *spec.objective)) {
  for (const PastTrial& trial : history.trials) {
    if (trial.result.state == State::kCompleted) completed_trial_epochs_ = trial.result.epochs;
    if (!is_compared(trial.repeat)) continue;
    if (trial.result.state == State::kPruned) pruned_points_.insert(trial.key);
    Losses losses;
    for (const double value : trial.curve) {
      if (const auto compared = add_step(losses, value)) peers_[losses.steps].push_back(*compared);
    }
  }
  for (auto& [step, values] : peers_) std::ranges::sort(values);
}

std::optional<double> PruningTracker::add_step(Losses& losses, double value) const {
  losses.add(as_loss(spec_.objective->goal, value), spec_.early_stopping->min_delta);
  const auto compared = pruner_->value_to_compare(losses);
  if (compared) losses.last_compared = *compared;
  return compared;
}

bool PruningTracker::record_losses(RecordedLosses& recorded, const Curve& curve) {
  const auto new_points = curve.after(recorded.last_epoch);
  for (const auto& [epoch, value] : new_points) {
    recorded.last_epoch = epoch;
    if (const auto compared = add_step(recorded.losses, value)) {
      std::vector<double>& values = peers_[recorded.losses.steps];
      values.insert(std::ranges::upper_bound(values, *compared), *compared);
      recorded.compared.emplace_back(recorded.losses.steps, *compared);
    }
  }
  return !new_points.empty();
}

void PruningTracker::remove_losses(RecordedLosses& recorded) {
  for (const auto& [step, value] : recorded.compared) {
    std::vector<double>& values = peers_[step];
    values.erase(std::ranges::lower_bound(values, value));
  }
  recorded = {};
}

bool PruningTracker::is_compared(int repeat) const {
  return repeat == 0 || spec_.early_stopping->rule == EarlyStopping::Rule::kPatience;
}

std::optional<Verdict> PruningTracker::check_trial(const Trial& trial) {
  // In the order of `EarlyStopping::Rule`.
  constexpr std::array kReasons = {Reason::kHyperband, Reason::kMedian, Reason::kPatience};
  const Reason reason = kReasons.at(static_cast<std::size_t>(spec_.early_stopping->rule));
  if (!is_compared(trial.repeat)) {
    if (!pruned_points_.contains(trial.key)) return std::nullopt;
    return Verdict{reason, "the first trial of its point was pruned"};
  }
  RecordedLosses& recorded = recorded_[trial.number];
  const auto explanation = record_losses(recorded, trial.objective_curve)
                               ? pruner_->reason_to_prune(recorded.losses, peers_)
                               : std::nullopt;
  if (!explanation) return std::nullopt;
  pruned_points_.insert(trial.key);
  return Verdict{reason, *explanation};
}

std::optional<Verdict> PruningTracker::before_report(const Trial& trial, const EpochReport& report) {
  RecordedLosses& recorded = recorded_[trial.number];
  if (report.supersedes) {
    remove_losses(recorded);
    // When resuming from a checkpoint, the last attempt may have been interrupted just before its pruning.
    return report.epoch > trial.epochs ? check_trial(trial) : std::nullopt;
  }
  if (!trial.objective_curve.contains(trial.epochs)) return std::nullopt;
  if (report.epoch == trial.epochs) recorded.reported_after_objective |= !report.metrics.empty();
  if (report.epoch <= trial.epochs) return std::nullopt;
  const bool was_last = !std::exchange(recorded.reported_after_objective, false);
  objective_ends_epoch_ = was_last && objective_ends_epoch_.value_or(true);
  return check_trial(trial);
}

std::optional<Verdict> PruningTracker::after_report(const Trial& trial, const EpochReport& report) {
  const bool is_over = objective_ends_epoch_ == true && report.epoch == trial.epochs &&
                       trial.objective_curve.contains(trial.epochs);
  return is_over && !may_be_last_epoch(trial) ? check_trial(trial) : std::nullopt;
}

bool PruningTracker::may_be_last_epoch(const Trial& trial) const {
  for (const Parameter& parameter : spec_.space.parameters()) {
    const Value* asked = is_epoch_count(parameter.name) ? find_path(trial.point, parameter.name) : nullptr;
    if (asked != nullptr && asked->integer() == trial.epochs) return true;
  }
  return completed_trial_epochs_.value_or(trial.epochs) == trial.epochs;
}

void PruningTracker::on_end(const Trial& trial, State state) {
  // A late line may have changed an earlier epoch, so record the curve again as a resumed run would load it.
  RecordedLosses& recorded = recorded_[trial.number];
  remove_losses(recorded);
  if (is_compared(trial.repeat)) record_losses(recorded, trial.objective_curve);
  if (is_compared(trial.repeat) && state != State::kPruned) pruned_points_.erase(trial.key);
  recorded_.erase(trial.number);
  if (state == State::kCompleted) completed_trial_epochs_ = trial.epochs;
}

}  // namespace sweep
