#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `executor` and `slurm` into `spec`, whose `gpus` must have been read already.
void read_executor(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
