#include "orchestrator/search/loss_table.h"

#include <algorithm>

namespace sweep {

LossTable::LossTable(EarlyStopping settings, const Objective& objective, EarlyStopping::Unit unit)
    : settings_(std::move(settings)), goal_(objective.goal) {
  settings_.unit = unit;
  pruner_ = make_pruner(settings_, objective);
}

bool LossTable::record(std::int64_t trial, const Curve& curve) {
  auto& [losses, compared, last_point] = running_[trial];
  const auto new_points = curve.after(last_point);
  for (const auto& [point, value] : new_points) {
    last_point = point;
    std::int64_t next = pruner_->next_comparison(losses.position);
    losses.add(unit() == EarlyStopping::Unit::kStep ? point : losses.position + 1, as_loss(goal_, value),
               settings_.min_delta);
    losses.was_just_compared = next <= losses.position;
    // A report may pass several comparisons at once, when steps are counted.
    for (; next <= losses.position; next = pruner_->next_comparison(next)) {
      losses.compared_at = next;
      losses.last_compared = pruner_->value_to_compare(losses);
      std::vector<double>& values = peers_[next];
      values.insert(std::ranges::upper_bound(values, losses.last_compared), losses.last_compared);
      compared.emplace_back(next, losses.last_compared);
    }
  }
  return !new_points.empty();
}

void LossTable::remove(std::int64_t trial) {
  const auto entry = running_.extract(trial);
  if (!entry) return;
  for (const auto& [position, value] : entry.mapped().compared) {
    std::vector<double>& values = peers_[position];
    values.erase(std::ranges::lower_bound(values, value));
  }
}

void LossTable::record_finished(std::int64_t trial, const Curve& curve) {
  remove(trial);
  record(trial, curve);
  running_.erase(trial);
}

std::optional<std::string> LossTable::reason_to_prune(std::int64_t trial) const {
  return pruner_->reason_to_prune(running_.at(trial).losses, peers_);
}

std::int64_t LossTable::length_of(const Curve& curve) const {
  return unit() == EarlyStopping::Unit::kStep && !curve.empty() ? curve.back().epoch : curve.size();
}

}  // namespace sweep
