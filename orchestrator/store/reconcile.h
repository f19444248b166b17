#pragma once

// Brings a sweep's stored trials in line with its latest file. All run inside the caller's transaction.

#include <cstdint>

#include "orchestrator/model/state.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/database.h"

namespace sweep {

// Records as interrupted what a dead orchestrator left running.
// With `spares_jobs`, the current trials that it left with Slurm go on.
void mark_lost(Database& database, std::int64_t sweep_id, bool spares_jobs);

// Works out again which trials are current, and the keys of their points.
void place_trials(Database& database, std::int64_t sweep_id, const Space& space, int repeats);

// Judges the trials that ran to their end by another objective, from their stored epochs.
void judge_again(Database& database, std::int64_t sweep_id, const std::optional<Objective>& objective);

void reopen(Database& database, std::int64_t sweep_id, State state);

}  // namespace sweep
