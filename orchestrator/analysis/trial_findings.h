#pragma once

#include "orchestrator/analysis/causes.h"

namespace sweep {

// What one trial shows when it is compared with itself.
struct TrialFindings {
  std::vector<Finding> findings;
  EpochSummary steady;        // its normal epochs; the first is left out unless it is the only one
  Seconds first_epoch = NAN;  // where there are later ones
  double warm_up = NAN;       // how many times as long it took as those
};

TrialFindings examine_trial(const Timeline& timeline);

}  // namespace sweep
