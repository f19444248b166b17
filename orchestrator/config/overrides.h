#pragma once

#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

// Applies each KEY=VALUE of --set, where KEY is a dotted path and VALUE is YAML.
void apply_overrides(Node& root, const std::vector<std::string>& overrides, Diagnostics& diagnostics);

}  // namespace sweep
