#include <fmt/format.h>

#include "orchestrator/app/add_point.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/store/run_time.h"

namespace sweep {
namespace {

class AddCommand : public Command {
 public:
  Syntax syntax() override {
    return {"add",
            "Queue a point to run next, whether or not the sweep is running",
            {{"VALUES", "", "NAME=VALUE for each parameter; the others take the best trial's values",
              &assignments_}},
            "  sweep add lr=0.003 units=64\n"
            "  sweep add optimizer=sgd --sweep units-dropout"};
  }

  int run(const CommonOptions& common) override {
    if (assignments_.empty())
      throw UsageError("give the point's values, as in `sweep add lr=0.003 units=64`");
    StoredSweep sweep;
    read_sweep(common, [&](const SweepReader& reader) {
      sweep = reader.sweep();
      for (const StoredSweep& other : list_sweeps(reader.database())) {
        if (other.activity == Activity::kElsewhere && reader.database().is_on_network())
          throw EnvironmentError(
              describe_runner(other) +
              ", and only one host may write to a database on a network file system. Run this on that host");
      }
    });
    Database database = open_database(common.database(), Database::Access::kWrite);
    const AddOutcome outcome = add_point(database, sweep, assignments_);
    const std::string point = display_fields(outcome.shown);
    if (outcome.earlier_trial) {
      say(fmt::format("{} is trial {}, and no point runs twice. `{}` shows it.", point,
                      *outcome.earlier_trial,
                      common.suggest(fmt::format("show {}", *outcome.earlier_trial))));
      return kDone;
    }
    if (!outcome.outside.empty())
      warn(join(outcome.outside, " ") + " is outside the space; the point runs anyway");
    const bool is_out_of_time =
        sweep.time_budget && is_budget_spent(*sweep.time_budget - seconds_run(database, sweep.id));
    const bool is_running = sweep.activity == Activity::kRunning || sweep.activity == Activity::kElsewhere;
    say(fmt::format("{} {}{}. {}", outcome.was_queued ? "Already queued:" : "Queued", point,
                    outcome.filled_from
                        ? fmt::format(", filled in from trial {}, the best so far", *outcome.filled_from)
                        : "",
                    is_running ? "It starts when a slot is free."
                               : fmt::format("`{}` runs it{}.", common.suggest("resume"),
                                             is_out_of_time ? ", once you raise 'time_budget'" : "")));
    return kDone;
  }

 private:
  std::vector<std::string> assignments_;
};

}  // namespace

std::unique_ptr<Command> make_add_command() {
  return std::make_unique<AddCommand>();
}

}  // namespace sweep
