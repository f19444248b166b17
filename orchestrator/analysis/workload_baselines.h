#pragma once

#include <unordered_map>

#include "orchestrator/analysis/causes.h"

namespace sweep {

// The parameters that decide how much work an epoch is. Those whose names suggest that they do not, such as
// seeds, learning rates and folds, are left out.
Point workload_of(const Timeline& timeline);

// Remembers the normal epoch time of each workload, from earlier trials. Its memory is bounded, so it can be
// used throughout a run.
class WorkloadBaselines {
 public:
  // Returns a finding if the trial has been slow from its start. It is compared with earlier trials of the
  // same workload or, if there are none, with an estimate from the time that the sensors say it lost.
  std::optional<Finding> check(const Timeline& timeline, const EpochSummary& steady) const;

  // Adds a trial that has ended. `finding` is what `check` returned for it.
  void add(const Timeline& timeline, const EpochSummary& steady, const std::optional<Finding>& finding);

  // Whether any two trials had the same workload.
  bool has_comparable_trials() const { return has_comparable_trials_; }

 private:
  EpochSummary estimate_without_interference(const EpochSummary& steady) const;

  std::unordered_map<std::string, std::vector<EpochSummary>> by_workload_;  // each sorted by time
  double best_cpu_clock_ = NAN;
  double best_gpu_clock_ = NAN;
  bool has_comparable_trials_ = false;
};

}  // namespace sweep
