#pragma once

// Signs that a sweep's results cannot be compared with each other.

#include <map>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// For each figure that current trials printed in different units: the trials of each unit. Bare numbers are
// listed under the empty one.
using TrialsByUnit = std::map<std::string, std::vector<std::int64_t>>;
std::map<std::string, TrialsByUnit> mixed_units(const SweepReader& reader);

void replace_units(const SweepReader& reader, std::int64_t trial, const Fields& units);

// If an infeasible trial beats the leader: the pruned trials that were ahead of the leader when they stopped.
// They may have been stopped for trailing the infeasible one.
std::vector<std::int64_t> pruned_behind_infeasible(const SweepReader& reader);

}  // namespace sweep
