#include "orchestrator/cli/reading.h"

namespace sweep {

void read_sweep(const CommonOptions& common, const std::function<void(const SweepReader&)>& read) {
  Database database(common.database(), Database::Access::kRead);
  database.snapshot([&] { read(SweepReader(database, choose_sweep(database, common.sweep))); });
}

}  // namespace sweep
