#pragma once

#include <optional>

#include "orchestrator/platform/remote_memory.h"

namespace sweep {

// Reads whether a PyTorch tensor in another process has a `grad_fn`, and so keeps the graph that made it
// alive. If it has, this returns the length of the graph's longest path, or 0 if that cannot be read.
std::optional<std::int64_t> autograd_depth(RemoteMemory& memory, Address tensor);

}  // namespace sweep
