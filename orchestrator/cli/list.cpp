#include "orchestrator/app/this_host.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/views/status.h"

namespace sweep {
namespace {

class ListCommand : public Command {
 public:
  Syntax syntax() override {
    return {"list",
            "List the sweeps in the database, the one run last at the end",
            {{"--all", "", "Count the trials outside each sweep's present space too", &with_outdated_}},
            "  sweep list --db ~/project/sweeps.db",
            true};
  }

  int run(const CommonOptions& common) override {
    Database database = open_database(common.database(), Database::Access::kRead);
    database.snapshot([&] {
      std::vector<SweepReader> readers;
      for (const StoredSweep& sweep :
           common.sweep ? std::vector{choose_sweep(database, common.sweep)} : list_sweeps(database)) {
        readers.emplace_back(database, sweep);
      }
      if (readers.empty()) say("The database holds no sweep.");
      write_sweep_list(readers, with_outdated_, common.format_or(), stdout);
    });
    return kDone;
  }

 private:
  bool with_outdated_ = false;
};

}  // namespace

std::unique_ptr<Command> make_list_command() {
  return std::make_unique<ListCommand>();
}

}  // namespace sweep
