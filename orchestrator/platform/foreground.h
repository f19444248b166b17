#pragma once

#include <optional>

#include "orchestrator/platform/spawn.h"

namespace sweep {

struct ForegroundResult {
  Spawned spawned;
  int code = 0;
  std::optional<int> signal;        // that killed it
  std::optional<int> interruption;  // the signal that we got meanwhile
};

// Runs a program on our terminal, so that a debugger in it works, and then ends what it left behind.
ForegroundResult run_in_foreground(SpawnRequest request);

}  // namespace sweep
