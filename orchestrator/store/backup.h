#pragma once

#include "orchestrator/store/database.h"

namespace sweep {

// Copies the data of one moment, even while a sweep runs. An existing file is replaced only once the copy is
// complete and on the disk. Throws EnvironmentError.
void write_backup(Database& database, const fs::path& file);

// Whether `file` is a database of ours that has no run and no finished attempt which `database` lacks.
bool is_earlier_copy(const fs::path& file, Database& database);

}  // namespace sweep
