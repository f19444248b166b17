#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {

// Calls `find` and kills its results, repeatedly, until every process that it has returned is gone. It blocks
// until then. Returns the processes that outlived `timeout`, or that we are not allowed to signal.
std::vector<ProcessInfo> kill_until_gone(const std::function<std::vector<ProcessInfo>()>& find,
                                         Seconds timeout);

// Kills and reaps all our descendants, except the `excluded` processes and their own descendants.
void kill_descendants(const std::vector<pid_t>& excluded);

// "python (pid 812), sudo (pid 815)".
std::string describe_processes(const std::vector<ProcessInfo>& processes);

}  // namespace sweep
