#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/choices.h"

namespace sweep {

// `min` and `max`, in order.
std::pair<Value, Value> read_bounds(const Node& parameter, const Diagnostics& diagnostics);

// The multiples of its `q` that numbers from `low` to `high` round to.
Choices read_multiples(const Node& parameter, double low, double high, const Diagnostics& diagnostics);

// A parameter given by `min` and `max`. `distribution` is empty, int_uniform or q_uniform.
Choices read_range(const Node& parameter, const std::string& distribution, Diagnostics& diagnostics);

}  // namespace sweep
