#pragma once

// `sweep check`: tries two points, and judges whether the sweep would be worth its time.

#include "orchestrator/app/first_reports.h"

namespace sweep {

struct SweepCheck {
  std::vector<FirstReports> points;
  std::vector<std::string> metrics;      // all the names that were read
  std::optional<bool> do_points_differ;  // unset if that cannot be told
  std::optional<Seconds> trial_seconds;  // an estimate, if the trials' length is known
  std::optional<Seconds> sweep_seconds;
  std::vector<std::string> problems;
  std::vector<std::string> warnings;
  std::optional<int> signal;  // set if we were interrupted
};

// `on_start` is told of each trial. Throws UsageError or EnvironmentError.
SweepCheck check_sweep(LoadedSweep& sweep, Seconds timeout,
                       const std::function<void(const Trial&)>& on_start);

}  // namespace sweep
