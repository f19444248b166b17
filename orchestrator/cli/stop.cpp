#include "orchestrator/app/stop.h"

#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/model/sweep_name.h"

namespace sweep {
namespace {

bool is_at_work(const StoredSweep& sweep) {
  return sweep.activity == Activity::kRunning || sweep.detached_attempts > 0;
}

class StopCommand : public Command {
 public:
  Syntax syntax() override {
    return {"stop",
            "Interrupt a running sweep as Ctrl-C would, and wait for it; cancel its jobs on a cluster",
            {},
            "  sweep stop\n"
            "  sweep stop --sweep units-dropout"};
  }

  int run(const CommonOptions& common) override {
    StoredSweep sweep;
    std::string others;
    read_sweep(common, [&](const SweepReader& reader) {
      sweep = reader.sweep();
      const auto replication = find_replication(reader.database(), sweep.name);
      if (!is_at_work(sweep) && replication && is_at_work(*replication)) sweep = *replication;
      for (const StoredSweep& other : list_sweeps(reader.database())) {
        if (is_at_work(other))
          others += fmt::format(" {} is: add --sweep {}", other.name, shell_word(other.name));
      }
    });
    const SweepSource& source = sweep.run.source;
    say(!stop_sweep(common.database(), sweep)
            ? fmt::format("{} is not running.{}", sweep_as_subject(sweep.name), others)
        : source.is_watched ? "Stopped."
                            : fmt::format("Stopped. `{}` goes on.",
                                          common.suggest(source.is_replication ? "replicate" : "resume")));
    return kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_stop_command() {
  return std::make_unique<StopCommand>();
}

}  // namespace sweep
