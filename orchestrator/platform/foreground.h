#pragma once

#include <optional>

#include "orchestrator/platform/spawn.h"

namespace sweep {

struct ForegroundResult {
  Spawned spawned;
  int code = 0;
  std::optional<int> signal;        // the signal that killed it
  std::optional<int> interruption;  // a stop signal that we received while it ran
};

// Runs a program on our terminal, so that a debugger in it works, and then kills any processes that it left.
ForegroundResult run_in_foreground(SpawnRequest request);

}  // namespace sweep
