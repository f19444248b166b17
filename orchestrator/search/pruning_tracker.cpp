#include "orchestrator/search/pruning_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sweep {

PruningTracker::PruningTracker(const SweepSpec& spec, const History& history)
    : spec_(spec), pruner_(make_pruner(*spec.early_stopping, *spec.objective)) {
  for (const PastTrial& trial : history.trials) {
    if (trial.result.state == State::kCompleted) usual_length_ = trial.result.epochs;
    if (!competes(trial.repeat)) continue;
    if (trial.result.state == State::kPruned) pruned_points_.insert(trial.key);
    std::vector<double> losses;
    for (const double value : trial.curve) {
      losses.push_back(as_loss(spec.objective->goal, value));
      if (const auto entry = pruner_->entry_for(losses)) field_[losses.size()].push_back(*entry);
    }
  }
  for (auto& [step, entries] : field_) std::ranges::sort(entries);
}

// Returns whether there was anything new.
bool PruningTracker::enter(Followed& followed, const Curve& curve) {
  const std::size_t before = followed.losses.size();
  for (auto each = curve.upper_bound(followed.judged_epoch); each != curve.end(); ++each) {
    followed.judged_epoch = each->first;
    followed.losses.push_back(as_loss(spec_.objective->goal, each->second));
    if (const auto entry = pruner_->entry_for(followed.losses)) {
      std::vector<double>& entries = field_[followed.losses.size()];
      entries.insert(std::ranges::upper_bound(entries, *entry), *entry);
    }
  }
  return followed.losses.size() > before;
}

void PruningTracker::withdraw(Followed& followed) {
  for (; !followed.losses.empty(); followed.losses.pop_back()) {
    if (const auto entry = pruner_->entry_for(followed.losses)) {
      std::vector<double>& entries = field_[followed.losses.size()];
      entries.erase(std::ranges::lower_bound(entries, *entry));
    }
  }
  followed = {};
}

bool PruningTracker::competes(int repeat) const {
  return repeat == 0 || spec_.early_stopping->rule == EarlyStopping::Rule::kPatience;
}

std::optional<Verdict> PruningTracker::judge(const Trial& trial) {
  constexpr std::array kReasons = {Reason::kHyperband, Reason::kMedian, Reason::kPatience};
  const Reason reason = kReasons.at(static_cast<std::size_t>(spec_.early_stopping->rule));
  if (!competes(trial.repeat)) {
    if (!pruned_points_.contains(trial.key)) return std::nullopt;
    return Verdict{reason, "the first trial of its point was pruned"};
  }
  Followed& followed = followed_[trial.number];
  const auto objection =
      enter(followed, trial.objective_curve) ? pruner_->objection_to(followed.losses, field_) : std::nullopt;
  if (!objection) return std::nullopt;
  pruned_points_.insert(trial.key);
  return Verdict{reason, *objection};
}

std::optional<Verdict> PruningTracker::before(const Trial& trial, const EpochReport& report) {
  Followed& followed = followed_[trial.number];
  if (report.supersedes) {
    withdraw(followed);
    // An attempt that goes on from a checkpoint may have been interrupted just as it was to be stopped.
    return report.epoch > trial.epochs ? judge(trial) : std::nullopt;
  }
  if (!trial.objective_curve.contains(trial.epochs)) return std::nullopt;
  if (report.epoch == trial.epochs) followed.reported_after_objective |= !report.metrics.empty();
  if (report.epoch <= trial.epochs) return std::nullopt;
  const bool was_last = !std::exchange(followed.reported_after_objective, false);
  objective_ends_epoch_ = was_last && objective_ends_epoch_.value_or(true);
  return judge(trial);
}

std::optional<Verdict> PruningTracker::after(const Trial& trial, const EpochReport& report) {
  const bool is_over = objective_ends_epoch_ == true && report.epoch == trial.epochs &&
                       trial.objective_curve.contains(trial.epochs);
  return is_over && !may_be_last_epoch(trial) ? judge(trial) : std::nullopt;
}

bool PruningTracker::may_be_last_epoch(const Trial& trial) const {
  for (const Parameter& parameter : spec_.space.parameters()) {
    const Value* asked = is_epoch_count(parameter.name) ? find_path(trial.point, parameter.name) : nullptr;
    if (asked != nullptr && asked->integer() == trial.epochs) return true;
  }
  return usual_length_.value_or(trial.epochs) == trial.epochs;
}

void PruningTracker::on_end(const Trial& trial, State state) {
  // Entered anew, as a later run would load it: a late line may have changed an epoch.
  Followed& followed = followed_[trial.number];
  withdraw(followed);
  if (competes(trial.repeat)) enter(followed, trial.objective_curve);
  if (competes(trial.repeat) && state != State::kPruned) pruned_points_.erase(trial.key);
  followed_.erase(trial.number);
  if (state == State::kCompleted) usual_length_ = trial.epochs;
}

}  // namespace sweep
