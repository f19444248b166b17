#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `metric`, which is one objective or a list of them, and the first one's `target`.
void read_objectives(const Node& metric, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
