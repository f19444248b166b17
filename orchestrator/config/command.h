#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `program`, `command` and `env` into a spec that already has its parameters.
void read_command(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
