#pragma once

#include "orchestrator/app/run_loop.h"
#include "orchestrator/cli/command.h"

namespace sweep {

// The end of a run: the counts, the best trials, and what to type next. Returns the exit status.
int summarize_run(Database& database, const std::string& name, const RunOutcome& outcome, Seconds duration,
                  const CommonOptions& common, bool prints_ranking);

}  // namespace sweep
