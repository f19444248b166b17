#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What to try and how to judge it: the method, the space, the metric and early stopping.
void read_search(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
