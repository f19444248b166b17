#pragma once

#include "orchestrator/store/catalog.h"

namespace sweep {

// Interrupts the sweep's run, here or on another login node, and waits for it to end. Then it cancels any
// jobs that are left on a cluster. `file` is the database. Returns false if there was nothing to stop.
bool stop_sweep(const fs::path& file, const StoredSweep& sweep);

}  // namespace sweep
