#pragma once

// Where a database and its sweeps' files lie.

#include <cstdint>
#include <optional>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Absolute and through links, so that every spelling of one database leads to the same folders and locks.
fs::path resolve_database_path(const fs::path& file);

// Renames the folders of trials from `first_unknown` on, as a removed database leaves them: a checkpoint
// in one would be another point's. Returns the new name of one, if there were any.
std::optional<fs::path> set_unknown_folders_aside(const fs::path& sweep_folder, std::int64_t first_unknown);

bool is_on_network_file_system(const fs::path& folder);

}  // namespace sweep
