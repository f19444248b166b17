#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/objective.h"

namespace sweep {

// Picks the metric that should rank a script's trials, from the names that it logs and from examples of the
// lines that it prints. Those are read as a trial's would be. Returns nothing if none is like a result.
std::optional<Objective> guess_objective(std::vector<std::string> logged_names,
                                         const std::vector<std::string>& printed_lines);

}  // namespace sweep
