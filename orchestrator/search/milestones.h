#pragma once

#include <cstdint>
#include <vector>

#include "orchestrator/model/objective.h"

namespace sweep {

// Milestones are the points at which curves are compared: after 1, 2, 3, 4, 6, 8, 12, 16, 24... values. They
// are few even for a very long curve, and from the fourth on, each is twice the one two before it.
std::int64_t next_milestone(std::int64_t position);

// The lowest loss so far at each milestone that the curve has reached.
std::vector<double> losses_at_milestones(const Curve& curve, Goal goal);

}  // namespace sweep
