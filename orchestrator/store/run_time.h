#pragma once

#include "orchestrator/store/database.h"

namespace sweep {

// The running time of all the sweep's runs.
Seconds seconds_run(Database& database, std::int64_t sweep_id);

}  // namespace sweep
