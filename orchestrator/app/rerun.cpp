#include "orchestrator/app/rerun.h"

#include <fmt/format.h>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/base/signals.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/platform/foreground.h"

namespace sweep {

RerunResult rerun_in_foreground(const StoredTrial& stored, const std::optional<fs::path>& kept_folder) {
  const auto& [sweep, trial] = stored;
  // The trial's own folder is not used, because its checkpoints would be resumed from or overwritten.
  const ScratchFolder scratch;
  const PythonFiles python{scratch.path() / "python"};
  python.write();
  const fs::path folder = kept_folder ? fs::absolute(*kept_folder) : scratch.path() / "trial";
  const Invocation invocation =
      InvocationBuilder(sweep, python).build(trial, folder, plan_local_slots(sweep.spec).slots.front());
  prepare_folder(folder, invocation.files);

  say("+ " + shell_line(invocation.request.arguments));
  const ForegroundResult result = run_in_foreground(invocation.request);
  if (result.spawned.error != 0) {
    say(explain_spawn_failure(invocation.request, result.spawned));
  } else if (result.interruption) {
    return {.interruption = result.interruption};
  } else if (result.signal) {
    say(fmt::format("Trial {} was killed by {}.", trial.number, signal_name(*result.signal)));
  } else if (result.code != 0) {
    say(fmt::format("Trial {} exited with status {}.", trial.number, result.code));
  } else {
    return {.has_succeeded = true};
  }
  return {};
}

}  // namespace sweep
