#pragma once

#include <string>
#include <vector>

#include "orchestrator/store/catalog.h"

namespace sweep {

// Compares a stored sweep with the file that is about to continue it, and returns warnings about the
// differences. Throws UsageError if new results would not be comparable with the stored ones, unless the user
// has `accepted` that.
std::vector<std::string> check_changes(Database& database, const StoredSweep& stored, const SweepSpec& spec,
                                       bool accepted);

}  // namespace sweep
