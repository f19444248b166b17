#pragma once

// The files that SQLite keeps beside a database: the write-ahead log (-wal) with its index (-shm), or on a
// network file system the rollback journal (-journal).

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// Whether the folder may be written to, and the file too if it exists.
bool is_database_writable(const fs::path& database);

// Reads the file's header. Closing the file drops this process's locks on it, so call it only before opening.
bool is_in_wal_mode(const fs::path& database);

// Whether the log and its index both exist.
bool has_side_files(const fs::path& database);
// Whether the log may hold commits that the database lacks.
bool has_unmerged_log(const fs::path& database);
// Whether a log or journal holds data, although the database is missing or empty.
bool has_orphaned_log(const fs::path& database);

// Call this before creating a database. An orphaned log may hold the last results of a file that was moved,
// and SQLite would delete it. So it is renamed, and its new name is returned.
std::optional<fs::path> set_orphaned_log_aside(const fs::path& database);

// Renames the log, removes its index, and returns the log's new name.
fs::path set_log_aside(const fs::path& database);

// Side files get the database's permissions when they are created, and keep them after `chmod` has made the
// database writable again. This makes them writable too, if they are ours.
void repair_side_file_permissions(const fs::path& database);

}  // namespace sweep
