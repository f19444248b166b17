#pragma once

#include <optional>
#include <string>

#include "orchestrator/app/claim.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/platform/event_loop.h"
#include "orchestrator/ports/observer.h"

namespace sweep {

// Why a run ended early, if it did.
struct RunOutcome {
  std::optional<int> signal;
  std::optional<std::string> fault;
  std::optional<int> failures_in_a_row;
  std::vector<std::int64_t> trials_set_aside;
};

// A run may be only for ending what an earlier one left with Slurm.
enum class RunPurpose { kWork, kStop };

// Drives the scheduler on the loop, with real processes, the real store and the user's signals.
RunOutcome run_sweep(EventLoop& loop, Database& database, const LoadedSweep& sweep, const Claim& claim,
                     const SlotPlan& plan, Observer& observer, RunPurpose purpose = RunPurpose::kWork);

}  // namespace sweep
