#include <fmt/format.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/cli/reading.h"
#include "orchestrator/cli/stored_trial.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/platform/foreground.h"

namespace sweep {
namespace {

class RerunCommand : public Command {
 public:
  Syntax syntax() override {
    return {"rerun",
            "Run one trial again in the foreground, storing nothing",
            {{"TRIAL", "", "The trial's number", &number_},
             {"--dir", "DIR", "Its folder, to keep its files (else a temporary one)", &folder_}},
            "  sweep rerun 41\n"
            "  sweep rerun 41 --dir best-model"};
  }

  int run(const CommonOptions& common) override {
    StoredTrial stored;
    read_sweep(common, [&](const SweepReader& reader) { stored = load_stored_trial(reader, number_); });
    const auto& [sweep, trial] = stored;

    // Not the trial's own folder, whose checkpoints would be resumed from or overwritten.
    const ScratchFolder scratch;
    const PythonFiles python{scratch.path() / "python"};
    python.write();
    const fs::path folder = folder_ ? fs::absolute(*folder_) : scratch.path() / "trial";
    const Invocation invocation =
        make_invocation(sweep, trial, folder, plan_local_slots(sweep.spec).slots.front(), python);
    prepare_folder(folder, invocation);
    say("+ " + shell_line(invocation.request.arguments));

    const ForegroundResult result = run_in_foreground(invocation.request);
    if (result.spawned.error != 0) {
      say(explain_spawn_failure(invocation.request, result.spawned));
    } else if (result.interruption) {
      return kSignalBase + *result.interruption;
    } else if (result.signal) {
      say(fmt::format("Trial {} was killed by {}.", number_, signal_name(*result.signal)));
    } else if (result.code != 0) {
      say(fmt::format("Trial {} exited with status {}.", number_, result.code));
    } else {
      return kDone;
    }
    return kTrialFailed;
  }

 private:
  std::int64_t number_ = 0;
  std::optional<std::string> folder_;
};

}  // namespace

std::unique_ptr<Command> make_rerun_command() {
  return std::make_unique<RerunCommand>();
}

}  // namespace sweep
