#include "orchestrator/model/trial.h"

namespace sweep {

TrialResult result_of(State state, std::optional<Reason> reason, const Curve& curve,
                      const Objective& objective) {
  if (curve.empty()) return {state};
  const auto [epoch, last] = *curve.rbegin();
  const bool has_levelled_off = reason == Reason::kPatience;
  const bool is_whole = state == State::kCompleted || has_levelled_off;
  return {state, is_whole ? objective.summarize(curve).value_or(NAN) : last, epoch, has_levelled_off};
}

}  // namespace sweep
