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

struct RankingRequest {
  std::int64_t count = 10;
  std::optional<std::string> by;  // a metric or another column of `results`; else the objective
  std::optional<Goal> goal;       // else the sweep's, or the usual one for that name
  std::optional<std::string> where;
  bool with_outdated = false;
};

struct Ranking {
  std::string by;
  Goal goal = Goal::kMinimize;
  std::vector<std::pair<std::int64_t, Value>> trials;  // best first, each with the figure that ranked it
};

// Completed trials only.
Ranking rank_trials(const SweepReader& reader, const RankingRequest& request);

}  // namespace sweep
