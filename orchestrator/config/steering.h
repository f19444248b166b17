#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `start_with`, `learn_from` and `time_budget`. The space, the method and the seed must have been read.
void read_steering(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
