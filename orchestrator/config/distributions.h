#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// Returns the parameter's `distribution`, or an empty text if it has none.
std::string read_distribution_name(const Node& parameter, const Diagnostics& diagnostics);

// Reads a parameter that is given as a range or as one of W&B's distributions. With `is_grid`, fails if its
// values cannot be enumerated.
Parameter read_numeric(const Node& parameter, bool is_grid, Diagnostics& diagnostics);

}  // namespace sweep
