#pragma once

#include <optional>

#include "orchestrator/model/events.h"

namespace sweep {

// Supplies an objective named `X.min` or `X.max` as a metric: the lowest or highest X so far. It does nothing
// once the attempt has reported that very name.
class RunningExtreme {
 public:
  explicit RunningExtreme(const std::optional<Objective>& objective);

  // `curve` is the objective's curve before this report.
  void add_to(EpochReport& report, const Curve& curve);

 private:
  std::optional<Extreme> extreme_;
  std::optional<Objective> objective_;
};

}  // namespace sweep
