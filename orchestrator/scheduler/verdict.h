#pragma once

#include <set>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What an exit means, retries aside. `metrics_seen` goes into the message when the objective is missing.
Verdict judge_exit(const Exit& exit, const Trial& trial, const std::optional<Objective>& objective,
                   const std::set<std::string>& metrics_seen);

// A shutdown or a batch system signals trial and orchestrator in either order, and a trial with a handler
// may then exit like any other. This says whether the exit could be one of those.
bool may_answer_a_stop_signal(const Exit& exit);

}  // namespace sweep
