#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// The `distribution` of a parameter's map; empty when it names none.
std::string read_distribution_name(const Node& parameter, const Diagnostics& diagnostics);

// A parameter that lists no values: a range or one of W&B's distributions, which a grid may not be able to
// walk.
Parameter read_numeric(const Node& parameter, bool is_grid, Diagnostics& diagnostics);

}  // namespace sweep
