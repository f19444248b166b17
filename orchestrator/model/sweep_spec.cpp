#include "orchestrator/model/sweep_spec.h"

#include <set>

namespace sweep {

std::optional<std::int64_t> SweepSpec::planned_trials(const std::vector<RequestedPoint>& added) const {
  if (source.is_replication) return std::ssize(start_points) * repeats;
  std::set<std::int64_t> outside;
  for (const auto* points : {&start_points, &added}) {
    for (const RequestedPoint& each : *points) {
      if (!each.coordinates) outside.insert(each.key);
    }
  }
  std::optional<std::int64_t> cap = run_cap;
  if (cap && __builtin_add_overflow(*cap, std::ssize(added) * repeats, &*cap)) cap = INT64_MAX;
  std::int64_t all = 0;
  if (!space.size() || __builtin_add_overflow(*space.size(), std::ssize(outside), &all) ||
      __builtin_mul_overflow(all, repeats, &all))
    return cap;
  return std::min(all, cap.value_or(all));
}

std::optional<std::int64_t> SweepSpec::total_trials(const History& history) const {
  const auto planned = planned_trials(history.added);
  if (!planned) return std::nullopt;
  std::set<std::int64_t> waiting;
  for (const RequestedPoint& each : history.added) waiting.insert(each.key);
  for (const PastTrial& trial : history.trials) waiting.erase(trial.key);
  return std::max(*planned, std::ssize(history.trials) + std::ssize(waiting) * repeats);
}

bool SweepSpec::judges_by(std::string_view figure) const {
  const auto names_it = [&](const ResultConstraint& each) {
    return std::ranges::count(each.condition->inputs(), figure) > 0;
  };
  return std::ranges::count(objectives(), figure, &Criterion::name) > 0 ||
         std::ranges::any_of(constraints, names_it);
}

std::vector<std::string> SweepSpec::other_figures() const {
  std::set<std::string> names;
  for (const Criterion& other : other_objectives) names.insert(other.name);
  for (const ResultConstraint& constraint : constraints) {
    for (const std::string& each : constraint.condition->inputs()) {
      const bool has_prefix = each.starts_with("metrics.") || each.starts_with("best.");
      if (!each.starts_with("params.")) names.insert(has_prefix ? each.substr(each.find('.') + 1) : each);
    }
  }
  for (const std::string& each : space.names()) names.erase(each);
  std::erase_if(names, is_measured);
  return {names.begin(), names.end()};
}

}  // namespace sweep
