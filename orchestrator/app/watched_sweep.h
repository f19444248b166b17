#pragma once

// `sweep watch` keeps a sweep for each command and folder, with a trial for each run.

#include "orchestrator/app/claim.h"
#include "orchestrator/config/sweep_file.h"

namespace sweep {

struct WatchRequest {
  std::vector<std::string> command;
  std::vector<std::string> overrides;
  std::optional<std::string> name;
};

struct WatchedSweep {
  LoadedSweep sweep;
  Claim claim;
  Trial trial;  // the new run
};

// Finds or makes the sweep of this command, and claims it.
WatchedSweep claim_watched_sweep(Database& database, const WatchRequest& request);

// Throws UsageError if the sweep was made by `sweep watch`.
void refuse_if_watched(const StoredSweep& sweep);

}  // namespace sweep
