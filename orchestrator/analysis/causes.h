#pragma once

#include "orchestrator/analysis/epoch_summary.h"
#include "orchestrator/analysis/finding.h"

namespace sweep {

struct Contrast {
  EpochSummary normal;
  EpochSummary slow;
  bool climbs_with_memory = false;  // time and anonymous memory kept rising together
  bool is_estimate = false;         // `normal` is `slow` with its hindrances taken out
};

// The cause that accounts for the time lost, or kUnexplained.
Explanation explain(const Contrast& contrast);

// The sensors, by the names that users see, of which these figures have nothing.
std::vector<std::string> missing_sensors(const Resources& figures);

}  // namespace sweep
