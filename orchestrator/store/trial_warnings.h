#pragma once

// The stored warnings that a trial's objective may not be what the user means.

#include <map>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

void replace_warnings(Database& database, std::int64_t sweep_id, std::int64_t trial,
                      const std::vector<std::string>& warnings);

void remove_warnings(Database& database, std::int64_t sweep_id);

// For each warning, the current trials that have it.
std::map<std::string, std::vector<std::int64_t>> trials_by_warning(const SweepReader& reader);

}  // namespace sweep
