#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/platform/file_lock.h"
#include "orchestrator/store/catalog.h"

namespace sweep {

struct ClaimOptions {
  bool retry_failed = false;
  bool retry_pruned = false;
  bool take_over = false;  // even if another host has begun a run and not ended it
  bool accept_changes = false;
  bool respects_other_sweeps = false;  // `take_over` applies only to this sweep, not to the database's others
};

// The exclusive right to run a sweep, and the stored state that the run starts from.
struct Claim {
  FileLock lock;
  StoredSweep sweep;
  History history;
  std::optional<std::string> earlier_script_hash;
  std::vector<std::string> warnings;
};

// Creates the sweep or updates it to match `spec`, and cleans up after a run that died. If it throws, as for
// another runner or a changed command, the stored sweep is unchanged.
Claim claim_sweep(Database& database, const SweepSpec& spec, const ClaimOptions& options);

}  // namespace sweep
