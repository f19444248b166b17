#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/space.h"

namespace sweep {

Space read_parameters(const Node& parameters, Diagnostics& diagnostics);

}  // namespace sweep
