#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// The absolute path with links resolved, so that every way of naming one database leads to the same folders
// and locks. Throws UsageError if it is not a regular file.
fs::path resolve_database_path(const fs::path& file);

// A sweep file's path as it is stored: absolute, with links resolved in its folder but not in its own name.
fs::path stored_sweep_file_path(const fs::path& file);

// The path as a URI, to which SQLite's options can be added.
std::string sqlite_uri(const fs::path& file);

// The first of PATH.old-1, PATH.old-2 and so on that does not exist, for the infix ".old-".
fs::path unused_name(const fs::path& path, const std::string& infix);

// Where the results are saved if the database is removed during a run. There may be more, with higher
// numbers.
fs::path first_rescue_path(const fs::path& database);
inline constexpr const char* kRescueInfix = ".rescued-";

}  // namespace sweep
