#pragma once

#include "orchestrator/model/events.h"
#include "orchestrator/model/objective.h"

namespace sweep {

// The verdict on a trial that ran to its end: completed, diverged, or without the metric.
Verdict judge_curve(const Objective& objective, const Curve& curve);

}  // namespace sweep
