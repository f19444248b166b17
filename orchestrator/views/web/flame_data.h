#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// What flame_graph.js draws: by trial, the comparison behind its worst finding. Only the worst few trials get
// one.
Fields flame_data(const SweepReader& reader, const std::vector<Finding>& findings);

}  // namespace sweep
