#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `executor` and `slurm` into a spec that already has its resources.
void read_executor(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
