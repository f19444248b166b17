#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/app/claim.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/slots.h"

namespace sweep {

// A sweep whose script has been inspected too.
struct CheckedSweep : LoadedSweep {
  std::vector<std::string> preload_candidates;  // slow imports, if `preload` is unset and could be used
};

// Prints the warnings about the file and its script. `name`, from --sweep, replaces the name in the file.
CheckedSweep load_with_warnings(const SweepSource& source, Purpose purpose,
                                const std::optional<std::string>& name);

// Claims the sweep, takes its snapshot, recovers what a crashed run left in its logs, and says what is about
// to run.
Claim prepare_run(Database& database, LoadedSweep& sweep, const SlotPlan& plan, const ClaimOptions& options);

}  // namespace sweep
