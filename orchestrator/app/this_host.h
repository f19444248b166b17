#pragma once

#include <optional>

#include "orchestrator/platform/file_lock.h"
#include "orchestrator/platform/process_table.h"
#include "orchestrator/store/database.h"

namespace sweep {

const Host& this_host();

// Opens a database with this machine as its Host.
Database open_database(const fs::path& file, Database::Access access);

Runner this_runner();

// The runner's process, which may have ended. Returns nullopt if it ran in another boot or container, where
// its pid means a different process.
std::optional<ProcessInfo> local_process(const Runner& runner);

// From now on, the end of our parent process stops us as SIGTERM does. Throws UsageError if it has another
// pid.
void stop_with_parent(std::int64_t parent);

// The one process that runs or deletes a sweep holds a lock on this file.
fs::path sweep_lock_file(const fs::path& sweep_folder);

// Whether the runner is another live process with the database open. This works even if someone has removed
// the lock file.
bool is_using_database(const Runner& runner, const fs::path& database);

}  // namespace sweep
