#pragma once

#include "orchestrator/analysis/causes.h"

namespace sweep {

// Detects a slowdown over a sweep in which no two trials have the same workload. It regresses the epoch times
// on the parameters, and looks for a slowdown in what the parameters do not explain.
class DriftDetector {
 public:
  // Add trials in the order in which they ran. In a very large sweep, only every nth is kept.
  void add(std::int64_t trial, const Point& workload, const EpochSummary& steady);

  struct DriftResult {
    std::vector<Finding> findings;
    std::string note;  // set if the times rise, but a change in the parameters could explain that
  };
  DriftResult conclude() const;

 private:
  struct TrialSample {
    std::int64_t trial = 0;
    Point workload;
    EpochSummary steady;
  };

  std::optional<std::vector<Seconds>> adjusted_times() const;

  std::vector<TrialSample> samples_;
  std::int64_t trials_seen_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace sweep
