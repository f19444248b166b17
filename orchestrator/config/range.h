#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/choices.h"

namespace sweep {

// A parameter given by `min` and `max`. `distribution` is empty, int_uniform or q_uniform.
Choices read_range(const Node& parameter, const std::string& distribution, Diagnostics& diagnostics);

}  // namespace sweep
