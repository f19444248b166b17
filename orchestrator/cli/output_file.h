#pragma once

#include <cstdio>
#include <functional>

#include "orchestrator/base/file.h"

namespace sweep {

// Throws UsageError if `path` names the database.
void refuse_to_overwrite_database(const fs::path& path, const fs::path& database);

// Writes a file that the user named, or standard output for "-". An existing file is replaced only once the
// new one is complete, and the database is never overwritten. Throws UsageError or EnvironmentError.
void write_output_file(const fs::path& path, const fs::path& database,
                       const std::function<void(std::FILE*)>& write);

// The same, and says where to open it.
void write_trace_file(const fs::path& path, const fs::path& database,
                      const std::function<void(std::FILE*)>& write);

}  // namespace sweep
