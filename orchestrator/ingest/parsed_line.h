#pragma once

#include <optional>
#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// What one line of a trial's output says.
struct ParsedLine {
  std::optional<double> epoch;
  std::optional<Seconds> seconds;
  std::optional<Seconds> coarse_seconds;  // used only when our own clock is of no use
  bool has_step = false;
  std::vector<Metric> metrics;
};

}  // namespace sweep
