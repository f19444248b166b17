#pragma once

#include <string>

#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::remote {

// What the cluster has told the agent about its job.
struct NodeInfo {
  std::string name;
  std::string job;
  int cpus = 1;
};

// The agent is `sweep` running on a compute node. It takes the request from the mailbox, runs that one
// attempt with the local executor, and writes the attempt's events back.
//
// It waits up to `file_wait` for the request to become visible. It returns false if the attempt failed, and
// throws if it could not be started.
bool run_agent(const Mailbox& mailbox, const NodeInfo& node, Seconds file_wait);

}  // namespace sweep::remote
