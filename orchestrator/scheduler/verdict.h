#pragma once

#include <set>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Whether the attempt completed or failed, and why. If it never reported the objective, the message lists
// `metrics_seen`.
Verdict judge_exit(const Exit& exit, const Trial& trial, const std::optional<Objective>& objective,
                   const std::set<std::string>& metrics_seen);

}  // namespace sweep
