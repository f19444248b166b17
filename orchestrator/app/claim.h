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
  bool take_over = false;  // claim the sweep even if a run on another host has not ended
  bool accept_changes = false;
  // Limits `take_over` to this sweep, so another sweep's run still blocks.
  bool takes_over_this_sweep_only = false;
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
