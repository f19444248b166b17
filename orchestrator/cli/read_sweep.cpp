#include "orchestrator/cli/read_sweep.h"

#include "orchestrator/app/this_host.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {

void read_sweep(const CommonOptions& common, const std::function<void(const SweepReader&)>& read) {
  Database database = open_database(common.database(), Database::Access::kRead);
  database.snapshot([&] { read(SweepReader(database, choose_sweep(database, common.sweep), worst_causes)); });
}

}  // namespace sweep
