#pragma once

// Deleting works in small steps, so that it needs little free space and does not lock out running sweeps. If
// it is killed, calling these again finishes the work.

#include <string>

#include "orchestrator/store/database.h"

namespace sweep {

// The sweep disappears from the views at once. Its rows follow, with any that an earlier call left.
void delete_sweep_rows(Database& database, const std::string& name);

// Removes the trials and runs of every sweep in one step, which suits only a temporary database.
void delete_all_trials(Database& database);

// Gives the free pages back to the file system. A file without SQLite's `auto_vacuum` has to be rewritten for
// that, which needs room for what it keeps. Throws DatabaseError.
void shrink_database(Database& database);

}  // namespace sweep
