#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/choices.h"

namespace sweep {

// Reads `min` and `max`. Fails if one is missing, or if `min` is above `max`.
std::pair<Value, Value> read_bounds(const Node& parameter, const Diagnostics& diagnostics);

// Returns the multiples of the parameter's `q` that numbers from `low` to `high` can round to.
Choices read_multiples(const Node& parameter, double low, double high, const Diagnostics& diagnostics);

// Reads evenly spaced values from `min` to `max`. `distribution` is empty, int_uniform or q_uniform.
Choices read_range(const Node& parameter, const std::string& distribution, Diagnostics& diagnostics);

}  // namespace sweep
