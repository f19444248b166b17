#pragma once

#include "orchestrator/analysis/causes.h"

namespace sweep {

// The result of comparing a trial's epochs with each other.
struct TrialFindings {
  std::vector<Finding> findings;
  EpochSummary steady;         // its normal epochs; the first is left out unless it is the only one
  Seconds first_epoch = NAN;   // NaN unless there are later epochs
  double warm_up_ratio = NAN;  // the first epoch's time over the later ones'
};

TrialFindings examine_trial(const Timeline& timeline);

}  // namespace sweep
