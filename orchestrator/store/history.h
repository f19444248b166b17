#pragma once

#include <cstdint>
#include <string>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/store/catalog.h"
#include "orchestrator/store/database.h"

namespace sweep {

// Expects the stored trials to have been placed in `spec`'s space.
History load_history(Database& database, const StoredSweep& sweep, const SweepSpec& spec);

// If the trial's last attempt died with its orchestrator: the last epoch stored from that attempt, or 0.
std::optional<std::int64_t> last_epoch_if_lost(Database& database, std::int64_t sweep_id, const Trial& trial);

Curve load_curve(Database& database, std::int64_t sweep_id, std::int64_t trial, const std::string& metric);

}  // namespace sweep
