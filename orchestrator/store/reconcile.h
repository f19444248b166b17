#pragma once

// Brings a sweep's stored trials in line with its latest file. Each function must run inside the caller's
// transaction.

#include <cstdint>

#include "orchestrator/model/state.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/database.h"

namespace sweep {

// Marks the attempts that a dead run left running as interrupted. With `keeps_detached`, those of current
// trials on a cluster are left as they are.
void mark_lost(Database& database, std::int64_t sweep_id, bool keeps_detached);

// Works out again which trials are current, and the keys of their points. Call `update_added_points` first.
void update_trial_keys(Database& database, std::int64_t sweep_id, const SweepSpec& spec);

// Works out each finished trial's state and objective again, from its stored figures.
void rejudge_trials(Database& database, std::int64_t sweep_id, const std::optional<Objective>& objective,
                    std::optional<std::int64_t> only_trial = std::nullopt);

// Makes the current trials in this state pending again.
void reopen(Database& database, std::int64_t sweep_id, State state);

}  // namespace sweep
