#pragma once

#include <map>

#include "orchestrator/analysis/trial_findings.h"

namespace sweep {

// Collects observations that are not slowdowns, such as a metric that never changes or an unused GPU. Each
// becomes one note that covers all the trials.
class NoteCollector {
 public:
  void add(const Timeline& timeline, const TrialFindings& examined);
  std::vector<std::string> texts() const;

 private:
  // The trials in which one metric never changed.
  struct ConstantMetric {
    std::int64_t trials = 0;  // all those that reported it often enough to tell
    std::vector<std::int64_t> constant_trials;
    double value = 0;           // in the first constant trial
    bool loss_changes = false;  // in the same trial
  };
  // A state of the machine, such as running on battery, and the trials that it affected.
  struct MachineCondition {
    std::string detail;
    std::vector<std::int64_t> trials;
  };

  void check_metrics(const Timeline& timeline);
  void check_conditions(std::int64_t trial, const EpochSummary& steady);
  std::string in_trials(const std::vector<std::int64_t>& trials) const;

  bool is_log_ = false;
  std::vector<std::int64_t> partly_timed_trials_;
  std::vector<double> warm_up_ratios_;
  std::map<std::string, ConstantMetric> metrics_;
  std::map<std::string_view, MachineCondition> conditions_;
};

}  // namespace sweep
