#pragma once

#include "orchestrator/store/database.h"

namespace sweep {

// The number of the last file in schemas/migrations.
int latest_schema_version();

// Returns whether the schema is the latest. Throws if the database is another program's or a later release's,
// or if it is empty and `may_be_empty` is false.
bool check_schema(Database& database, bool may_be_empty);

// Applies the missing migrations in one transaction.
void migrate(Database& database);

}  // namespace sweep
