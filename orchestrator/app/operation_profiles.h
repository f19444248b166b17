#pragma once

// `sweep profile --ops`: runs a trial again, with its framework's own profiler on for chosen epochs.
// python/cleansweep/_trial/operations.py is the other side.

#include "orchestrator/app/stored_trial.h"
#include "orchestrator/model/profile.h"

namespace sweep {

struct OperationTotals {
  double calls = 0;
  Seconds seconds = 0;  // without the operations that it calls
};

// Some epochs or steps to profile, and then what was measured. All figures are for one epoch, or one step.
struct OperationProfile {
  std::string name;  // "normal" or "slow"
  EpochRange epochs;
  Seconds time_limit = 0;  // 0 for none. The rest is taken to be like the part that was recorded

  Seconds seconds = NAN;  // NaN if no operation was recorded
  bool is_extrapolated = false;
  std::string framework;
  std::map<std::string, OperationTotals> operations;
  std::string trace_events;  // JSON objects, separated by commas
};

struct OperationRunOutcome {
  std::optional<int> signal;  // set if we were interrupted
  std::string failure;
};

// Fills in those of `profiles` that are this trial's. They must not overlap.
OperationRunOutcome profile_operations(StoredTrial stored, std::vector<OperationProfile>& profiles);

}  // namespace sweep
