#pragma once

#include "orchestrator/config/error_list.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads the keys that define the search: the method, the space, the metric, `run_cap`, `seed`, `repeats` and
// `early_terminate`. Mistakes are added to `errors`. Returns whether the space could be read.
bool read_search(const Node& root, SweepSpec& spec, Diagnostics& diagnostics, ErrorList& errors);

}  // namespace sweep
