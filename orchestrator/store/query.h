#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/rows.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Runs one statement of a user's, which may only read. It sees the views and `results`.
// Throws UsageError for wrong SQL.
void run_query(const SweepReader& reader, const std::string& sql, RowSink& sink);

}  // namespace sweep
