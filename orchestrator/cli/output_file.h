#pragma once

#include <cstdio>
#include <functional>

#include "orchestrator/base/file.h"

namespace sweep {

// Writes a file that the user named, or standard output for "-". An existing file is replaced only once the
// new one is complete, and the database is never overwritten. Throws UsageError or EnvironmentError.
void write_output_file(const fs::path& path, const fs::path& database,
                       const std::function<void(std::FILE*)>& write);

}  // namespace sweep
