#pragma once

#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Reads a sweep file, and converts it to UTF-8 with \n line endings, however an editor saved it. Throws
// UsageError.
std::string read_source_file(const fs::path& path);

}  // namespace sweep
