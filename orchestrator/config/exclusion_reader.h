#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/space.h"

namespace sweep {

// Reads the entries of `exclude` that are texts. `space` must have all its parameters, and no rules yet.
std::vector<ExclusionTest> read_exclusion_tests(const std::vector<Node>& entries, const Space& space,
                                                bool is_grid, Diagnostics& diagnostics);

}  // namespace sweep
