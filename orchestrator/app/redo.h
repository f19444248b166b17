#pragma once

#include <set>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct DiscardedTrial {
  Fields row;                     // of `trials`, as it was
  std::optional<fs::path> files;  // where they were moved, if it had any
};

// Discards the results of finished trials, so that the next run starts them afresh. If it throws UsageError,
// none has changed.
std::vector<DiscardedTrial> redo_trials(Database& database, const std::string& sweep,
                                        const std::set<std::int64_t>& trials);

}  // namespace sweep
