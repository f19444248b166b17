#pragma once

#include <map>
#include <set>

#include "orchestrator/analysis/workload_baselines.h"

namespace sweep {

// Detects slowdowns while a sweep runs. Its methods return only new findings, so that each is
// reported once, as soon as it shows.
class LiveDoctor {
 public:
  // A trial of an earlier run, for the later ones to be compared with.
  void add_earlier(const Timeline& timeline);

  void on_epoch(const Trial& trial, const EpochReport& report);
  std::vector<Finding> on_usage(const Trial& trial, const UsageReport& report);
  std::vector<Finding> on_window(const Trial& trial, const StepWindow& window);
  std::vector<Finding> on_end(const Trial& trial);

 private:
  struct MonitoredTrial {
    Timeline timeline;
    Seconds seconds = 0;  // the sum of its epochs' times
    std::size_t readings_to_skip = 0;
    std::set<Cause> reported_causes;
    std::int64_t reported_from = 0;   // the first epoch of the latest reported finding
    std::int64_t reported_until = 0;  // the last epoch of any finding so far
    double worst_ratio = 0;
    // Middle epochs were dropped to bound memory, so a gradual slowdown may look like a sudden one.
    bool has_gap = false;
    bool is_slow_from_start = false;
  };

  MonitoredTrial& monitor(const Trial& trial);
  std::vector<Finding> check_trial(MonitoredTrial& monitored, bool has_ended);

  std::map<std::int64_t, MonitoredTrial> running_;
  WorkloadBaselines baselines_;
  // The cause that slowed the latest trials from their start. It is not reported again for each new trial.
  std::optional<Cause> ongoing_cause_;
};

}  // namespace sweep
