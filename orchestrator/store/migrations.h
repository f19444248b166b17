#pragma once

#include "orchestrator/store/database.h"

namespace sweep {

// The number of the last file in schemas/migrations.
int latest_schema_version();

// Returns 0 for an empty database. Throws if it is another program's or a later release's, or if it is empty
// and `may_be_empty` is false.
int stored_schema_version(Database& database, bool may_be_empty);

// Applies the missing migrations in one transaction.
void migrate(Database& database);

}  // namespace sweep
