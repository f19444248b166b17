#pragma once

#include "orchestrator/analysis/epoch_summary.h"
#include "orchestrator/analysis/finding.h"

namespace sweep {

// Slow epochs, and the normal ones that they are compared with.
struct EpochComparison {
  EpochSummary normal;
  EpochSummary slow;
  bool grows_with_memory = false;  // time and anonymous memory kept rising together
  bool is_estimate = false;        // `normal` is estimated from `slow`, by removing the time that it lost
};

// Finds the cause that accounts for the time lost, or kUnexplained if there is none.
Explanation explain_slowdown(const EpochComparison& comparison);

// The sensors that have no value in `readings`, by the names that users see.
std::vector<std::string> missing_sensors(const Resources& readings);

}  // namespace sweep
