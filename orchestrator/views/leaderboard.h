#pragma once

#include <cstdio>

#include "orchestrator/store/ranking.h"
#include "orchestrator/views/table.h"

namespace sweep {

// Removes every row that another row dominates on the ranking's criteria.
void keep_pareto_front(Ranking& ranking);

// A hint for the user if a trial that the `patience` pruner stopped beats every completed trial; else empty.
// Such a trial is not ranked by default.
std::string better_pruned_trial_hint(const SweepReader& reader);

// Writes the leaderboard. The table leaves out constant parameters; CSV and JSON hold everything.
void write_leaderboard(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out);

}  // namespace sweep
