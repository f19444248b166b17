#pragma once

// The stored warnings that a trial's result may not be what the user means.

#include <map>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// What a warning is about, and so which change makes it obsolete. The database stores these numbers.
enum class WarningSubject { kFigures = 0, kParameters = 1, kPruning = 2, kAssessment = 3 };

void replace_warnings(Database& database, std::int64_t sweep_id, std::int64_t trial, WarningSubject subject,
                      const std::vector<std::string>& warnings);

void remove_warnings(Database& database, std::int64_t sweep_id, WarningSubject subject);

// For each warning, the current trials that have it.
std::map<std::string, std::vector<std::int64_t>> trials_by_warning(const SweepReader& reader);

}  // namespace sweep
