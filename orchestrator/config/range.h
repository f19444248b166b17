#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/choices.h"

namespace sweep {

// `min` and `max`, in order.
std::pair<Value, Value> read_ends(const Node& parameter, const Diagnostics& diagnostics);

// The multiples of its `q` that numbers from `least` to `most` round to.
Choices read_multiples(const Node& parameter, double least, double most, const Diagnostics& diagnostics);

// A parameter given by `min` and `max`. `distribution` is empty, int_uniform or q_uniform.
Choices read_range(const Node& parameter, const std::string& distribution, Diagnostics& diagnostics);

}  // namespace sweep
