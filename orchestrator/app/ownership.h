#pragma once

// Only one process at a time may run or delete a sweep.

#include <string>

#include "orchestrator/platform/file_lock.h"
#include "orchestrator/store/catalog.h"

namespace sweep {

// In the environment of every process that a run starts, so that they can be found after any crash.
inline constexpr const char* kRunTokenVariable = "SWEEP_RUN_TOKEN";

// "sweep 'units' is being run by pid 812 on gpu3, since ...".
std::string describe_runner(const StoredSweep& sweep);

// Takes the sweep's lock, and kills any processes left by a run that died. Throws EnvironmentError if another
// process on this host is running the sweep.
FileLock lock_sweep(Database& database, const std::string& name);

// Throws EnvironmentError if a cluster may still hold jobs of the sweep.
void refuse_if_detached(const StoredSweep& sweep);

// For a command that times a trial. Throws EnvironmentError.
void require_no_running_sweep(Database& database);

}  // namespace sweep
