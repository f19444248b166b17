#pragma once

#include <cstdio>

#include "orchestrator/store/ranking.h"
#include "orchestrator/views/table.h"

namespace sweep {

// The rows that no other beats on every criterion.
void keep_pareto_front(Ranking& ranking);

// Trials that `patience` stopped do not count as completed, though one of them may be the best. Empty if none
// is.
std::string hint_of_better_pruned(const SweepReader& reader);

// The ranked trials. The table leaves out constant parameters; CSV and JSON hold everything.
void write_leaders(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out);

}  // namespace sweep
