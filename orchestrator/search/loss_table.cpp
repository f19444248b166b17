#include "orchestrator/search/loss_table.h"

#include <algorithm>

namespace sweep {

LossTable::LossTable(EarlyStopping settings, const Objective& objective, EarlyStopping::Unit unit)
    : settings_(std::move(settings)), objective_(objective) {
  settings_.unit = unit;
  pruner_ = make_pruner(settings_, objective);
}

bool LossTable::record(std::int64_t trial, const Curve& curve, std::int64_t planned_length) {
  auto& [losses, last_point] = running_[trial];
  losses.trial = trial;
  losses.planned_length = planned_length;
  const auto new_points = curve.after(last_point);
  for (const auto& [point, value] : new_points) {
    last_point = point;
    std::int64_t next = pruner_->next_comparison(losses.position);
    losses.add(unit() == EarlyStopping::Unit::kStep ? point : losses.position + 1,
               as_loss(objective_.goal, value), settings_.min_delta);
    losses.was_just_compared = next <= losses.position;
    // A report may pass several comparisons at once, when steps are counted.
    for (; next <= losses.position; next = pruner_->next_comparison(next)) {
      losses.compared_at = next;
      losses.last_compared = pruner_->value_to_compare(losses);
      std::vector<double>& values = peers_.values[next];
      values.insert(std::ranges::upper_bound(values, losses.last_compared), losses.last_compared);
      losses.compared.emplace_back(next, losses.last_compared);
    }
  }
  return !new_points.empty();
}

void LossTable::remove(std::int64_t trial) {
  const auto entry = running_.extract(trial);
  if (!entry) return;
  for (const auto& [position, value] : entry.mapped().losses.compared) {
    std::vector<double>& values = peers_.values[position];
    values.erase(std::ranges::lower_bound(values, value));
  }
}

void LossTable::record_finished(std::int64_t trial, const Curve& curve, bool has_completed) {
  remove(trial);
  if (record(trial, curve) && has_completed)
    add_completed(running_.at(trial).losses,
                  as_loss(objective_.goal, objective_.summarize(curve).value_or(NAN)));
  running_.erase(trial);
}

void LossTable::add_completed(const Losses& losses, double loss) {
  ++peers_.completed;
  peers_.longest = std::max(peers_.longest, losses.position);
  std::vector<CompletedTrial>& leaders = peers_.leaders;
  // Ties go by number, so that a resumed run has the same leaders.
  const auto place = std::ranges::find_if(leaders, [&](const CompletedTrial& other) {
    return std::pair(loss, losses.trial) < std::pair(other.loss, other.losses.trial);
  });
  if (std::isfinite(loss)) leaders.insert(place, {loss, losses});
  if (leaders.size() > Peers::kLeaders) leaders.pop_back();
}

std::optional<std::string> LossTable::reason_to_prune(std::int64_t trial) const {
  return pruner_->reason_to_prune(running_.at(trial).losses, peers_);
}

std::int64_t LossTable::length_of(const Curve& curve) const {
  return unit() == EarlyStopping::Unit::kStep && !curve.empty() ? curve.back().epoch : curve.size();
}

}  // namespace sweep
