#pragma once

#include "orchestrator/exec/remote/agent.h"
#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::remote {

// Takes the request from the mailbox, runs that one attempt, and writes its events back.
//
// It waits up to `file_wait` for the request to become visible. It returns false if the attempt failed, and
// throws if it could not be started.
bool run_mailbox_agent(const Mailbox& mailbox, const NodeInfo& node, Seconds file_wait);

}  // namespace sweep::remote
