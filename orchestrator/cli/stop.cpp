#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "orchestrator/base/quote.h"
#include "orchestrator/cli/reading.h"

namespace sweep {
namespace {

class StopCommand : public Command {
 public:
  Syntax syntax() override {
    return {"stop",
            "Interrupt a running sweep as Ctrl-C would, and wait for it",
            {},
            "  sweep stop\n"
            "  sweep stop --sweep units-dropout"};
  }

  int run(const CommonOptions& common) override {
    StoredSweep sweep;
    std::string others;
    read_sweep(common, [&](const SweepReader& reader) {
      sweep = reader.sweep();
      for (const StoredSweep& other : list_sweeps(reader.database())) {
        if (other.activity == Activity::kRunning)
          others += fmt::format(" {} is: add --sweep {}", other.name, shell_word(other.name));
      }
    });
    if (sweep.activity == Activity::kIdle || sweep.activity == Activity::kDead) {
      say(fmt::format("{} is not running.{}", sweep.name, others));
      return kDone;
    }
    const ProcessInfo& runner = sweep.run.process;
    if (sweep.activity == Activity::kElsewhere || sweep.run.pid_space != pid_space()) {
      throw EnvironmentError(describe_runner(sweep) +
                             "; run `sweep stop` on that host, or in that container");
    }
    if (!signal_process(runner, SIGINT))
      throw EnvironmentError(describe_runner(sweep) + ", and only its owner can stop it");
    signal_process(runner, SIGCONT);  // in case of Ctrl-Z
    say(fmt::format("Stopping {} (pid {}). A second `sweep stop` kills its trials.", sweep.name, runner.pid));
    while (is_running(runner)) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    say(fmt::format("Stopped. `{}` goes on.", common.suggest("resume")));
    return kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_stop_command() {
  return std::make_unique<StopCommand>();
}

}  // namespace sweep
