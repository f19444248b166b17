#pragma once

#include <string>
#include <vector>

#include "orchestrator/analysis/identical_results.h"
#include "orchestrator/store/ranking.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The reasons why the sweep's ranking may mislead. Every view of the results shows them.
std::vector<std::string> ranking_warnings(const SweepReader& reader);

// Those among them that come from comparing trials: identical results, and code that changed.
std::vector<RankingWarning> comparison_warnings(const SweepReader& reader);

// Under `repeats`, a condition on results can pass some of a point's trials, whose mean is then biased.
// Empty if this ranking's did not.
std::string split_repeats_warning(const SweepReader& reader, RankingRequest request, const Ranking& ranking);

}  // namespace sweep
