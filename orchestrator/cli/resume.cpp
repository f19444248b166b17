#include <fmt/format.h>

#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/cli/running_command.h"
#include "orchestrator/config/source_file.h"

namespace sweep {
namespace {

bool has_changed_on_disk(const SweepSource& source) {
  try {
    return fs::is_regular_file(source.path) && read_source_file(source.path) != source.text;
  } catch (const std::runtime_error&) {
    return false;  // the stored file is all that resuming needs
  }
}

class ResumeCommand : public RunningCommand {
 public:
  Syntax syntax() override {
    return {"resume", "Go on with a sweep, from the file stored in the database", running_options(),
            "  sweep resume\n"
            "  sweep resume --retry-failed --db ~/project/sweeps.db",
            true};
  }

  int find_and_run(const CommonOptions& common) override {
    StoredSweep stored;
    read_sweep(common, [&](const SweepReader& reader) { stored = reader.sweep(); });
    refuse_if_watched(stored);
    const SweepSource& source = stored.run.source;
    if (has_changed_on_disk(source)) {
      warn(fmt::format(
          "{} has changed since it was stored, and resuming uses the stored one; for the new one: {}",
          source.path.string(),
          common.suggest("run " + shell_word(source.path.string()) +
                         (retries_failed() ? " --retry-failed" : ""))));
    }
    return run_missing(source, stored.name, common);
  }
};

}  // namespace

std::unique_ptr<Command> make_resume_command() {
  return std::make_unique<ResumeCommand>();
}

}  // namespace sweep
