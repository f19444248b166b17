#pragma once

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/spawn.h"

namespace sweep {

struct CommandResult {
  std::optional<int> code;  // absent if it was killed
  std::string output;       // both streams, up to 64 MiB
};

// Starts a command, and calls back on the loop when it has ended or failed to start. The command is killed
// after `timeout`, or when the handle is destroyed.
[[nodiscard]] EventLoop::Handle start_command(EventLoop& loop, SpawnRequest request,
                                              std::optional<Seconds> timeout,
                                              std::function<void(const CommandResult&)> on_end);

}  // namespace sweep
