#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep::slurm {

// The first argument that makes `sweep` the program of a job or a step.
inline constexpr const char* kAgentFlag = "--on-node";

std::vector<std::string> agent_command(const fs::path& program, const fs::path& mailbox_folder,
                                       const std::string& key, Seconds file_wait);

// Takes the order from the mailbox that the arguments name, runs it with the local executor, and posts its
// events. Returns the exit status.
int serve_as_agent(const std::vector<std::string>& arguments);

}  // namespace sweep::slurm
