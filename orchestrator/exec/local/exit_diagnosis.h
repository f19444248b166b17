#pragma once

#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/model/events.h"

namespace sweep {

// Turns a guardian's account of an attempt into an Exit, with a message if a limit ended it or it never
// started.
Exit make_exit(const guardian::EndInfo& end, const Limits& limits, const SpawnRequest& request);

// If an attempt's failure shows that a disk is full, returns the message with which to stop the sweep.
std::optional<std::string> diagnose_full_disk(const guardian::EndInfo& end, const Exit& exit,
                                              const fs::path& trial_folder);

}  // namespace sweep
