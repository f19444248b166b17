#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The sweep's finished points, for another to learn from. They stand in the order of its own objective: the
// completed ones, then the pruned ones, and last those that failed or broke a constraint. A large sweep gives
// its best, and an even selection of the rest. It must have an objective.
std::vector<Hint> load_hints(const SweepReader& reader);

}  // namespace sweep
