#pragma once

#include <optional>

#include "orchestrator/model/events.h"

namespace sweep {

// Supplies an objective named `X.min` or `X.max` as a metric: the lowest or highest X so far. It does nothing
// once the attempt has reported that very name.
class RunningExtreme {
 public:
  explicit RunningExtreme(const std::optional<Objective>& objective);

  // Call these before the report or the figure is applied to `trial`.
  void add_to(EpochReport& report, const Trial& trial);
  std::optional<StepFigure> derive_from(const StepFigure& figure, const Trial& trial);

 private:
  std::optional<Extreme> extreme_;
  std::optional<Objective> objective_;
  std::optional<double> last_step_value_;  // of X
};

}  // namespace sweep
