#pragma once

#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// The text of a sweep file as UTF-8 with plain line feeds, however an editor saved it. Throws UsageError.
std::string read_source_file(const fs::path& path);

}  // namespace sweep
