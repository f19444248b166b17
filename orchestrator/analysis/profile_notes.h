#pragma once

#include "orchestrator/analysis/slow_lines.h"

namespace sweep {

// Advice on what takes a large part of normal epochs and need not, such as waiting for a data loader. There
// is a range of such epochs for each trial.
std::vector<std::string> profile_notes(const std::vector<EpochRange>& steady_epochs,
                                       const ProfileSource& profile_of);

}  // namespace sweep
