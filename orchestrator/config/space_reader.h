#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/space.h"

namespace sweep {

// Builds the search space from `parameters`, `zip`, `when` and `exclude`.
Space read_space(const Node& root, bool is_grid, Diagnostics& diagnostics);

}  // namespace sweep
