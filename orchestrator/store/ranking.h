#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct RankingRequest {
  std::int64_t count = 10;
  std::vector<std::string> by;  // metrics or other columns of `results`. If empty, the objective
  std::vector<Goal> goals;      // one for each. If empty, the sweep's goal, or a guess from the name
  std::optional<std::string> where;
  std::optional<Seconds> time_limit;  // for `where`
  bool with_outdated = false;
  bool with_pruned = false;      // ranked by their last values
  bool with_infeasible = false;  // they come after the feasible ones
};

// A trial or, under `repeats`, the trials of one point.
struct RankingRow {
  std::vector<std::int64_t> trials;
  std::vector<Value> figures;   // one for each criterion; under `repeats`, the mean
  std::vector<double> spreads;  // the figures' standard deviations; empty for a single trial
  bool is_feasible = true;

  double spread() const { return spreads.empty() ? NAN : spreads.front(); }
};

struct Ranking {
  std::vector<Criterion> criteria;
  std::vector<RankingRow> rows;  // best first, by the first criterion
  bool has_pruned = false;
  bool is_front = false;
};

// Ranks the completed trials, or the pruned ones if none has completed. Points that lack some of their
// repeats come after those that have all of them.
Ranking rank_trials(const SweepReader& reader, const RankingRequest& request);

// The same, but only the rows that no other row dominates on the criteria. Without `by`, those are the
// sweep's objectives.
Ranking rank_front(const SweepReader& reader, RankingRequest request);

// The front if the sweep has several objectives, and otherwise its plain ranking.
Ranking rank_leaders(const SweepReader& reader, const RankingRequest& request);

// The SQL over `results` for a metric or another column, as it counts in a ranking. Nothing if there is none.
std::optional<std::string> ranked_column(const SweepReader& reader, const std::string& name);

}  // namespace sweep
