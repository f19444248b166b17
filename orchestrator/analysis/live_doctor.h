#pragma once

#include <map>
#include <set>

#include "orchestrator/analysis/peers.h"

namespace sweep {

// Follows a run, and gives each finding once, as soon as it shows.
class LiveDoctor {
 public:
  void on_epoch(const Trial& trial, const EpochReport& report);
  std::vector<Finding> on_usage(const Trial& trial, const UsageReport& report);
  std::vector<Finding> on_end(const Trial& trial);

 private:
  struct Followed {
    Timeline timeline;
    Seconds seconds = 0;
    std::size_t readings_to_skip = 0;
    std::set<Cause> told;
    std::int64_t told_from = 0;
    std::int64_t told_until = 0;
    double worst = 0;
    bool has_gap = false;  // across which a ramp would look like a step
    bool is_slow_from_start = false;
  };

  std::vector<Finding> look_at(Followed& followed, bool has_ended);

  std::map<std::int64_t, Followed> running_;
  Peers peers_;
  std::optional<Cause> lasting_cause_;  // which slows one trial after another
};

}  // namespace sweep
