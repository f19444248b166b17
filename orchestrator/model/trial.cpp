#include "orchestrator/model/trial.h"

namespace sweep {

namespace {

// Its value is NaN if none is finite.
CurvePoint best_point(const Curve& curve, Goal goal) {
  CurvePoint best{0, NAN};
  for (const CurvePoint& point : curve) {
    if (is_better(goal, point.value, best.value)) best = point;
  }
  return best;
}

}  // namespace

bool do_steps_count(const Trial& trial, MetricSource source, bool ends_at_last_step, std::int64_t epochs) {
  const MetricSource step_source = trial.objective_step_source;
  if (outranks(source, step_source) || outranks(step_source, source)) return false;
  if (source != MetricSource::kOutput && source != MetricSource::kLine) return true;
  return epochs == 1 && (ends_at_last_step || trial.numbering == Numbering::kUnknown);
}

std::optional<std::int64_t> best_step_of(const Trial& trial, const Objective& objective) {
  const Curve& steps = trial.objective_steps;
  const Curve& epochs = trial.objective_curve;
  if (objective.averages_folds || steps.empty()) return std::nullopt;
  if (!epochs.empty() &&
      !do_steps_count(trial, trial.objective_epoch_source,
                      is_same_value(steps.back().value, epochs.back().value), epochs.size()))
    return std::nullopt;
  const CurvePoint best = best_point(steps, objective.goal);
  const double best_epoch = best_point(epochs, objective.goal).value;
  const bool shows_it = is_better(objective.goal, best.value, best_epoch) ||
                        (best.value == best_epoch && steps.size() > epochs.size());
  return shows_it ? std::optional(best.epoch) : std::nullopt;
}

std::optional<double> score_of(const Trial& trial, const Objective& objective) {
  const bool is_by_step = objective.summary == Summary::kBest && best_step_of(trial, objective);
  return objective.summarize(is_by_step || trial.objective_curve.empty() ? trial.objective_steps
                                                                         : trial.objective_curve);
}

TrialResult result_of(State state, std::optional<Reason> reason, const Trial& trial,
                      const Objective& objective) {
  const Curve& steps = trial.objective_steps;
  const Curve& epochs = trial.objective_curve;
  if (steps.empty() && epochs.empty()) return {state};
  const bool has_plateaued = reason == Reason::kPatience;
  const bool has_final_value = state == State::kCompleted || has_plateaued;
  return {state,
          has_final_value ? score_of(trial, objective).value_or(NAN)
                          : (epochs.empty() ? steps : epochs).back().value,
          (steps.empty() ? epochs : steps).back().epoch, has_plateaued};
}

}  // namespace sweep
