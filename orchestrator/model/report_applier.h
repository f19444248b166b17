#pragma once

#include "orchestrator/model/running_extreme.h"

namespace sweep {

// Applies one attempt's reports to its trial. It may add the objective to them; see `RunningExtreme`.
class ReportApplier {
 public:
  explicit ReportApplier(const std::optional<Objective>& objective)
      : objective_(objective), extreme_(objective) {}

  void apply(EpochReport& report, Trial& trial);
  void apply(StepReport& report, Trial& trial);

 private:
  std::optional<Objective> objective_;
  RunningExtreme extreme_;
};

}  // namespace sweep
