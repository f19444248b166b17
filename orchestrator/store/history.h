#pragma once

#include <cstdint>
#include <string>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/store/catalog.h"
#include "orchestrator/store/database.h"

namespace sweep {

// The stored trials' keys must match `spec`'s space; see `update_trial_keys`.
History load_history(Database& database, const StoredSweep& sweep, const SweepSpec& spec,
                     Assessments assessments = {});

// If the trial's latest attempt was lost in a crash of `sweep`, returns the last epoch that it stored, or 0
// if it stored none. Otherwise returns nullopt.
std::optional<std::int64_t> last_epoch_if_lost(Database& database, std::int64_t sweep_id, const Trial& trial);

// Whether any trial has completed, or has reported an epoch and not failed.
bool has_results(Database& database, std::int64_t sweep_id);

std::optional<std::string> latest_script_hash(Database& database, std::int64_t sweep_id);

// Fills in the trial's curves of the objective, which must be empty.
void load_objective(Database& database, std::int64_t sweep_id, const Objective& objective, Trial& trial);

}  // namespace sweep
