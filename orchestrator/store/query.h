#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/rows.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Runs one read-only statement that a user wrote. It can use the views and `results`.
// Throws UsageError for wrong SQL, and once it has used `time_limit` of CPU time.
void run_query(const SweepReader& reader, const std::string& sql, RowSink& sink,
               std::optional<Seconds> time_limit = std::nullopt);

}  // namespace sweep
