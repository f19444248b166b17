#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep::slurm {

// The first argument that makes `sweep` run as the agent of a job or a step. Jobs queued by earlier releases
// use this flag and these arguments too, so they must not change.
inline constexpr const char* kAgentFlag = "--on-node";

std::vector<std::string> agent_command(const fs::path& program, const fs::path& mailbox_folder,
                                       const std::string& key, Seconds file_wait);

// Takes the words of `agent_command`, and returns the exit status.
int agent_main(const std::vector<std::string>& arguments);

}  // namespace sweep::slurm
