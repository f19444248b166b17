#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads the file that `config_file` names. Returns nothing if it is missing and the sweep is only being
// planned.
std::optional<ConfigFile> read_config_file(const Node& key, const SweepSpec& spec, Diagnostics& diagnostics);

// Fails if a parameter fits no setting of the file, and reaches the script in no other way.
void check_against_config_file(const Node& root, const SweepSpec& spec, const Diagnostics& diagnostics);

}  // namespace sweep
