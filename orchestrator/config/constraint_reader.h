#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/assessment.h"

namespace sweep {

std::vector<ResultConstraint> read_constraints(const Node& constraints, Diagnostics& diagnostics);

}  // namespace sweep
