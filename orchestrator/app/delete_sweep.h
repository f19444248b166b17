#pragma once

#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Removes a sweep's files and rows, and shrinks the database. It works on a full disk. The sweep's folder
// goes last, so after a kill the folder shows that there is something left for a second call to do. Throws
// EnvironmentError, as when the sweep is running.
void delete_sweep(const fs::path& database_file, const std::string& name);

}  // namespace sweep
