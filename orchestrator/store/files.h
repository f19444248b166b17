#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// The absolute path with links resolved, so that every way of naming one database leads to the same folders
// and locks. Throws UsageError if it is not a regular file.
fs::path resolve_database_path(const fs::path& file);

// A sweep file's path as it is stored: absolute, with links resolved in its folder but not in its own name.
fs::path stored_sweep_file_path(const fs::path& file);

// The first of PATH.old-1, PATH.old-2 and so on that does not exist, for the infix ".old-".
fs::path unused_name(const fs::path& path, const std::string& infix);

// Renames the folders of trials numbered `first_unknown` or higher to N.old-K. Such folders are left over
// from a deleted database, and a new trial must not load their checkpoints. Returns one of the new names, for
// a message, or nullopt if nothing was renamed.
std::optional<fs::path> set_unknown_folders_aside(const fs::path& sweep_folder, std::int64_t first_unknown);

}  // namespace sweep
