#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/app/claim.h"
#include "orchestrator/app/file_cleaner.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/scheduler/retry_policy.h"
#include "orchestrator/views/event_stream.h"

namespace sweep {

struct RunOptions {
  // The script's slow imports, to suggest for `preload` if trials spend long starting.
  std::vector<std::string> preload_candidates;
  // Start nothing: only collect and cancel the attempts that an earlier run left on a cluster.
  bool only_cancels_detached = false;
  EventStream* events = nullptr;  // gets the progress too
};

// Why a run ended early, if it did.
struct RunOutcome {
  static constexpr int kMaxInterruptions = RetryPolicy::kMaxInterruptions;

  std::optional<int> signal;
  std::optional<std::string> fault;
  bool has_moved = false;  // the fault is that the database has moved, and its message says how to go on
  std::optional<int> failures_in_a_row;
  std::optional<std::string> missing_figure;  // says why no trial can be ranked
  bool is_out_of_time = false;
  std::vector<std::int64_t> trials_set_aside;  // skipped by this run after kMaxInterruptions
  RemovedFiles removed;                        // by `keep`
};

// Runs the sweep's remaining trials, and shows progress on standard error. It handles Ctrl-C and Ctrl-Z.
RunOutcome run_sweep(Database& database, const LoadedSweep& sweep, const Claim& claim, const SlotPlan& plan,
                     const RunOptions& options);

}  // namespace sweep
