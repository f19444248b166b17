#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct RankingRequest {
  std::int64_t count = 10;
  std::vector<std::string> by;  // metrics or other columns of `results`; none for the objective
  std::vector<Goal> goals;      // for each; else the sweep's, or the usual one for that name
  std::optional<std::string> where;
  bool with_outdated = false;
  bool with_pruned = false;  // by their last values
};

struct Criterion {
  std::string name;
  Goal goal = Goal::kMinimize;
};

// A trial or, under `repeats`, the trials of one point.
struct Ranked {
  std::vector<std::int64_t> trials;
  std::vector<Value> figures;  // for each criterion; of several trials, the mean
  double spread = NAN;         // the standard deviation of the first figure
};

struct Ranking {
  std::vector<Criterion> criteria;
  std::vector<Ranked> rows;  // best first, by the first criterion
  bool has_pruned = false;
};

// Completed trials, or the pruned ones while none has completed. Points that lack some of their repeats come
// after those that have all.
Ranking rank_trials(const SweepReader& reader, const RankingRequest& request);

}  // namespace sweep
