#pragma once

#include <vector>

#include "orchestrator/config/parameters.h"

namespace sweep {

// Compiles the `compute` of each parameter that has one. A formula may use any parameter that is not
// computed, and the computed ones above it.
void read_formulas(std::vector<ParameterDefinition>& definitions, Diagnostics& diagnostics);

}  // namespace sweep
