#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `slurm` into `spec`, whose `gpus` must have been read already.
void read_slurm(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
