#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/store/catalog.h"
#include "orchestrator/store/sweep_lock.h"

namespace sweep {

// In the environment of every process of a run, so that strays can be found after any crash.
inline constexpr const char* kRunTokenVariable = "SWEEP_RUN_TOKEN";

struct ClaimOptions {
  bool retry_failed = false;
  bool retry_pruned = false;
  bool take_over = false;
  bool accept_changes = false;
  bool respects_other_sweeps = false;  // even in taking over
};

// The right to run a sweep, for as long as this lives.
struct Claim {
  SweepLock lock;
  StoredSweep sweep;
  History history;
  std::optional<std::string> earlier_script_hash;
  std::vector<std::string> warnings;
};

// Creates the sweep or brings it in line with `spec`, and ends what a dead run left behind.
// When it refuses (another runner, a changed command), the stored sweep is as it was.
Claim claim_sweep(Database& database, const SweepSpec& spec, const ClaimOptions& options);

}  // namespace sweep
