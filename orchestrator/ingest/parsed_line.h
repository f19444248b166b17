#pragma once

#include <optional>
#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// The values found in one line of a trial's output.
struct ParsedLine {
  std::optional<double> epoch;            // as printed: it may count from zero, or be a fraction
  std::optional<Seconds> seconds;         // the epoch's exact duration, if the trial reports it
  std::optional<Seconds> coarse_seconds;  // a rounded duration, used only when our own clock is wrong
  bool has_step = false;                  // the line is about one step, not a whole epoch
  std::vector<Metric> metrics;
  bool may_be_total_time = false;  // `coarse_seconds` is called "elapsed" or "total"
};

}  // namespace sweep
