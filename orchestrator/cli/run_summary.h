#pragma once

#include "orchestrator/cli/command.h"
#include "orchestrator/scheduler/run_loop.h"

namespace sweep {

// The end of a run: the counts, the leaders, and what to type next. Returns the exit status.
int summarize_run(Database& database, const std::string& name, const RunOutcome& outcome, Seconds duration,
                  const CommonOptions& common);

}  // namespace sweep
