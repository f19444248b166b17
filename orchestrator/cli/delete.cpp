#include <fmt/format.h>

#include "orchestrator/app/delete_sweep.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/cli/confirm.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {
namespace {

StoredSweep find_target(const fs::path& file, const std::string& name) {
  Database database = open_database(file, Database::Access::kRead);
  const fs::path folder = sweep_folder(database.path(), name);
  if (!find_sweep(database, name) && is_half_deleted(folder)) return {.name = name, .folder = folder};
  return choose_sweep(database, name);
}

class DeleteCommand : public Command {
 public:
  Syntax syntax() override {
    return {"delete",
            "Remove a sweep's results and its trials' folders",
            {{"-y,--yes", "", "Do not ask, even on a terminal", &is_sure_},
             {"--take-over", "", "Delete although another host may be running the sweep", &takes_over_}},
            "  sweep delete --sweep first-try"};
  }

  int run(const CommonOptions& common) override {
    if (!common.sweep)
      throw UsageError("name the sweep to delete with --sweep NAME; `sweep list` shows them");
    const StoredSweep sweep = find_target(common.database(), *common.sweep);
    const auto replication = [&] {
      Database database = open_database(common.database(), Database::Access::kRead);
      return find_replication(database, sweep.name);
    }();
    refuse_if_in_use(sweep);
    if (replication) refuse_if_in_use(*replication);
    if (!is_sure_ && !is_confirmed(fmt::format("Delete the results of {}, and all in {}?",
                                               in_quotes(sweep.name), sweep.folder.string())))
      throw UsageError("nothing was deleted");
    if (replication) delete_sweep(common.database(), replication->name);
    delete_sweep(common.database(), sweep.name);
    say(fmt::format("Deleted {}{}.", sweep.name, replication ? ", and its replicates" : ""));
    return kDone;
  }

 private:
  void refuse_if_in_use(const StoredSweep& sweep) const {
    if (sweep.activity == Activity::kRunning)
      throw EnvironmentError(describe_runner(sweep) + "; `sweep stop` it first");
    if (sweep.activity == Activity::kElsewhere && !takes_over_) {
      throw EnvironmentError(describe_runner(sweep) + ". If that process is gone, add --take-over");
    }
    if (!takes_over_) refuse_if_detached(sweep);
  }

  bool is_sure_ = false;
  bool takes_over_ = false;
};

}  // namespace

std::unique_ptr<Command> make_delete_command() {
  return std::make_unique<DeleteCommand>();
}

}  // namespace sweep
