#include <unistd.h>

#include <algorithm>

#include "orchestrator/app/this_host.h"
#include "orchestrator/app/watched_run.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/views/watch_summary.h"

namespace sweep {
namespace {

// A shell's statuses for these.
constexpr int kCannotExecute = 126;
constexpr int kCommandNotFound = 127;

void check_watch_settings(const std::vector<std::string>& overrides) {
  const std::vector<std::string> keys = {"metric",       "scrape",  "capture",
                                         "metric_files", "profile", "log_limit"};
  for (const std::string& setting : overrides) {
    const std::string key = setting.substr(0, setting.find_first_of("=."));
    if (std::ranges::count(keys, key) == 0)
      throw UsageError(fmt::format("watch cannot set {}; its keys are {}", in_quotes(key), join(keys, ", ")));
  }
}

class WatchCommand : public Command {
 public:
  Syntax syntax() override {
    return {"watch",
            "Run one command as it is, record its epochs, and say what slows down",
            {{kCommandWords, "", "The command and its arguments", &request_.command},
             {"--set", "KEY=VALUE",
              "A key of a sweep file: metric, scrape, capture, metric_files, profile or log_limit",
              &request_.overrides}},
            "  sweep watch -- python train.py --epochs 20\n"
            "  sweep watch --set 'scrape=took (?P<seconds>[0-9.]+)' -- python train.py"};
  }

  int run(const CommonOptions& common) override {
    if (request_.command.empty())
      throw UsageError("name the command to watch, as in: sweep watch -- python train.py");
    check_watch_settings(request_.overrides);
    request_.name = common.sweep;
    const WatchOutcome outcome = watch(common);
    if (outcome.spawn_error != 0) {
      say("sweep: " + outcome.exit.detail);
      return outcome.spawn_error == ENOENT ? kCommandNotFound : kCannotExecute;
    }
    if (!outcome.exit.signal) return outcome.exit.code.value_or(0);
    // A shell leaves its loop at Ctrl-C only if the command died of the signal.
    take_default_action(*outcome.exit.signal);
    return kSignalBase + *outcome.exit.signal;
  }

 private:
  WatchOutcome watch(const CommonOptions& common) const {
    Database database = open_database(common.database(), Database::Access::kCreate);
    const WatchedSweep watched = claim_watched_sweep(database, request_);
    const SignalRelay signals;
    WatchOutcome outcome = run_watched(database, watched, signals);
    if (outcome.spawn_error != 0 || !outcome.is_stored) return outcome;
    try {
      const CommonOptions named{common.db, watched.claim.sweep.name};
      const std::string summary = watch_summary(
          {database, choose_sweep(database, named.sweep)}, watched.trial.number, Terminal(STDERR_FILENO),
          [&](const std::string& command) { return named.suggest(command); });
      try_write(STDERR_FILENO, summary + "\n");
    } catch (const std::runtime_error& error) {  // the status must still be the command's
      warn(error.what());
    }
    return outcome;
  }

  WatchRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_watch_command() {
  return std::make_unique<WatchCommand>();
}

}  // namespace sweep
