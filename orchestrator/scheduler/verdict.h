#pragma once

#include <set>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What an exit means, retries aside. `metrics_seen` goes into the message when the objective is missing.
Verdict judge_exit(const Exit& exit, const Trial& trial, const std::optional<Objective>& objective,
                   const std::set<std::string>& metrics_seen);

}  // namespace sweep
