#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads the keys that define the search: the method, the space, the metric, `run_cap`, `seed`, `repeats` and
// `early_terminate`.
void read_search(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

}  // namespace sweep
