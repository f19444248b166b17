#pragma once

#include <functional>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {

// Kills what `find` returns, again and again, until all that it has returned are gone. Blocks meanwhile.
// Returns those that outlasted `patience`, or that we may not signal.
std::vector<ProcessInfo> kill_until_gone(const std::function<std::vector<ProcessInfo>()>& find,
                                         Seconds patience);

// From now on orphaned descendants become our children. Returns the children that we have already,
// as after `helper & exec sweep`: they are not ours to end.
std::vector<pid_t> become_subreaper();

// Kills and reaps all our descendants but the subtrees of `spared`.
void kill_descendants(const std::vector<pid_t>& spared);

// "python (pid 812), sudo (pid 815)".
std::string describe_processes(const std::vector<ProcessInfo>& processes);

}  // namespace sweep
