#pragma once

#include <cstdint>
#include <optional>

#include "orchestrator/store/catalog.h"

namespace sweep {

// Trial folders stay when their database is removed, moved or replaced by a backup. Trial 7 of one database
// must not load the checkpoint of another's trial 7, which may be a different point.
//
// This renames the folders that the database does not know, and returns the new name of one, if there were
// any. It then notes the sweep's latest run in the sweep's folder. `next_trial` is the first number with no
// trial.
std::optional<fs::path> set_unknown_folders_aside(Database& database, const StoredSweep& sweep,
                                                  std::int64_t next_trial);

}  // namespace sweep
