#pragma once

#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Removes a sweep's files and rows, and shrinks the database. It works on a full disk. If the sweep's folder
// is a link, only the link is removed. Throws EnvironmentError, as when the sweep is running.
void delete_sweep(const fs::path& database_file, const std::string& name);

// The emptied folder goes last. So this is true if a deletion was killed after it had removed the sweep's
// row.
bool is_half_deleted(const fs::path& sweep_folder);

}  // namespace sweep
