#include "orchestrator/model/trial.h"

namespace sweep {

TrialResult result_of(State state, std::optional<Reason> reason, const Curve& curve,
                      const Objective& objective) {
  if (curve.empty()) return {state};
  const auto [epoch, last] = curve.back();
  const bool has_plateaued = reason == Reason::kPatience;
  const bool has_final_value = state == State::kCompleted || has_plateaued;
  return {state, has_final_value ? objective.summarize(curve).value_or(NAN) : last, epoch, has_plateaued};
}

}  // namespace sweep
