#include "orchestrator/model/trial.h"

namespace sweep {

bool is_scored_by_step(const Trial& trial, const Objective& objective) {
  const Curve& steps = trial.objective_steps;
  const Curve& epochs = trial.objective_curve;
  if (objective.averages_folds || steps.size() <= epochs.size()) return false;
  if (epochs.empty()) return true;
  const MetricSource source = trial.objective_step_source;
  const bool is_printed = source == MetricSource::kOutput || source == MetricSource::kLine;
  return is_same_value(steps.back().value, epochs.back().value) && (epochs.size() == 1 || !is_printed);
}

std::optional<std::int64_t> best_step_of(const Trial& trial, const Objective& objective) {
  if (!is_scored_by_step(trial, objective)) return std::nullopt;
  CurvePoint best{0, NAN};
  for (const CurvePoint& point : trial.objective_steps) {
    if (is_better(objective.goal, point.value, best.value)) best = point;
  }
  return std::isnan(best.value) ? std::nullopt : std::optional(best.epoch);
}

TrialResult result_of(State state, std::optional<Reason> reason, const Trial& trial,
                      const Objective& objective) {
  const Curve& curve = scored_curve(trial, objective);
  if (curve.empty()) return {state};
  const double last = curve.back().value;
  const std::int64_t epoch = (trial.objective_steps.empty() ? curve : trial.objective_steps).back().epoch;
  const bool has_plateaued = reason == Reason::kPatience;
  const bool has_final_value = state == State::kCompleted || has_plateaued;
  return {state, has_final_value ? objective.summarize(curve).value_or(NAN) : last, epoch, has_plateaued};
}

}  // namespace sweep
