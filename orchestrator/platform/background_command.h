#pragma once

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/spawn.h"

namespace sweep {

struct CommandResult {
  std::optional<int> code;  // none when it was killed
  std::string output;       // both streams, up to 64 MiB
};

// Calls back on the loop once the command has ended, or could not start. Dropping the handle kills it.
[[nodiscard]] EventLoop::Handle run_in_background(EventLoop& loop, SpawnRequest request,
                                                  std::optional<Seconds> patience,
                                                  std::function<void(const CommandResult&)> on_end);

}  // namespace sweep
