#pragma once

#include "orchestrator/cli/command.h"
#include "orchestrator/cli/log_explanation.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/scratch_trial.h"

namespace sweep {

Option scrape_option(std::vector<std::string>& patterns);

// Reads the epochs in a saved log, or in standard input for "-", as a trial of `spec` would have them.
// Throws UsageError for a file that cannot be read, and for a wrong pattern.
void read_log(const std::string& path, const std::vector<std::string>& patterns, SweepSpec spec,
              ScratchTrial& into, LogExplanation* explanation = nullptr);

}  // namespace sweep
