#pragma once

#include <functional>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// The last epoch to run, or the last step.
struct SoloLimit {
  std::int64_t last = 0;
  bool is_by_step = false;  // then the timeline and the progress are by step too
};

struct SoloResult {
  Timeline timeline;
  std::int64_t reached = 0;   // its last epoch or step
  std::optional<int> signal;  // set if we were interrupted
  std::string failure;        // empty unless it failed
};

// Answers a process that asks how far the trial is; see `AttemptListener::on_progress_asked`. It gets the
// pid, and the last epoch or step reported. The trial is stopped if it returns false.
using ProgressAnswer = std::function<bool(int pid, std::int64_t reached)>;

// Runs and measures one trial in a temporary folder, and stores nothing. It is stopped after the limit, and
// says how far it is every few seconds.
SoloResult run_solo(const LoadedSweep& sweep, const Trial& trial, SoloLimit limit,
                    const ProgressAnswer& answer = {});

}  // namespace sweep
