#pragma once

#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/model/events.h"

namespace sweep {

// Converts a guardian's EndInfo into an Exit. It adds a message if a limit ended the attempt, or if the
// attempt never started.
Exit make_exit(const guardian::EndInfo& end, const Limits& limits, const SpawnRequest& request);

// If an attempt failed while the sweep's own disk was full, returns the message with which to stop the sweep.
std::optional<std::string> diagnose_full_disk(const guardian::EndInfo& end, const Exit& exit,
                                              const fs::path& trial_folder);

}  // namespace sweep
