#pragma once

#include "orchestrator/cli/command.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

Option scrape_option(std::vector<std::string>& patterns);

// The epochs in a saved log, or in standard input for "-", as a trial of `spec` would have them.
// Throws UsageError for a file that cannot be read, and for a wrong pattern.
Timeline read_log_timeline(const std::string& path, const std::vector<std::string>& patterns,
                           SweepSpec spec = {});

}  // namespace sweep
