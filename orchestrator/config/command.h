#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `program`, `command` and `env` into `spec`, whose parameters must have been read already.
void read_command(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
