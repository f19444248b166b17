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
  std::optional<int> signal;  // set if we were interrupted
  std::string failure;        // empty unless it failed
};

// Runs and measures one trial in a temporary folder, and stores nothing. It is stopped after `last_epoch`.
SoloResult run_solo(const LoadedSweep& sweep, const Trial& trial, SoloLimit limit,
                    const std::function<void(std::int64_t epoch)>& on_epoch);

}  // namespace sweep
