#include "orchestrator/model/judge.h"

#include <fmt/format.h>

#include <cmath>

#include "orchestrator/base/quote.h"

namespace sweep {

Verdict judge_curve(const Objective& objective, const Trial& trial) {
  const auto value = score_of(trial, objective);
  if (!value && is_measured(objective.name)) return {};  // its assessment supplies it
  if (!value)
    return {.reason = Reason::kNoMetric, .detail = "it never reported " + in_quotes(objective.name)};
  if (std::isfinite(*value)) return {.objective = value};
  return {.reason = Reason::kDiverged,
          .detail = fmt::format("it diverged: {} is {}", in_quotes(objective.name), format_number(*value))};
}

}  // namespace sweep
