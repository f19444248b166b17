#pragma once

#include "orchestrator/store/database.h"

namespace sweep {

// The number of the last file in schemas/migrations.
int latest_schema_version();

// Whether the schema is the latest. Throws for another program's database, for a later release's,
// and for an empty one unless `may_be_empty`.
bool check_schema(Database& database, bool may_be_empty);

// Applies the missing migrations in one transaction.
void migrate(Database& database);

}  // namespace sweep
