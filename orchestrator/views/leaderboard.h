#pragma once

#include <cstdio>

#include "orchestrator/store/ranking.h"
#include "orchestrator/views/table.h"

namespace sweep {

// A hint for the user if a trial that the `patience` pruner stopped beats every completed trial; else empty.
// Such a trial is not ranked by default.
std::string better_pruned_trial_hint(const SweepReader& reader);

// "highest bleu against lowest seconds".
std::string describe_directions(const std::vector<Criterion>& criteria);

// As `display_text`, but peak memory gets a unit.
std::string display_figure(const std::string& name, const Value& value);

// Writes the leaderboard. The table leaves out constant parameters; CSV and JSON hold everything.
// Throws UsageError if a chosen column does not exist.
void write_leaderboard(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out,
                       const std::vector<std::string>& chosen_columns = {});

}  // namespace sweep
