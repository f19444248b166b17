#pragma once

#include "orchestrator/model/events.h"
#include "orchestrator/model/objective.h"

namespace sweep {

// Decides whether a trial that ran to its end completed, diverged, or never reported the objective.
Verdict judge_curve(const Objective& objective, const Trial& trial);

}  // namespace sweep
