#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// The absolute path with links resolved, so that every way of naming one database leads to the same folders
// and locks. Throws UsageError if it is not a regular file.
fs::path resolve_database_path(const fs::path& file);

// A sweep file's path as it is stored: absolute, with links resolved in its folder but not in its own name.
fs::path stored_sweep_file_path(const fs::path& file);

// Renames the folders of trials numbered `first_unknown` or higher. They remain if a database is removed, and
// a new trial must not load another point's checkpoint from one. Returns the new name of one, if there were
// any.
std::optional<fs::path> set_unknown_folders_aside(const fs::path& sweep_folder, std::int64_t first_unknown);

}  // namespace sweep
