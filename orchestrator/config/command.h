#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `program`, `command` and `env` into `spec`, whose parameters must have been read already.
void read_command(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

// Whether a macro in `command` or `env`, or a `compute`, uses the parameter.
bool is_used_by_sweep_file(const SweepSpec& spec, const std::string& parameter);

}  // namespace sweep
