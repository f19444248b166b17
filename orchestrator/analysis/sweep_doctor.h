#pragma once

#include "orchestrator/analysis/drift_detector.h"
#include "orchestrator/analysis/note_collector.h"
#include "orchestrator/analysis/workload_baselines.h"

namespace sweep {

// Diagnoses a whole sweep. Call `examine` for each trial, in the order in which they began, then `conclude`.
class SweepDoctor {
 public:
  void examine(const Timeline& timeline);
  Diagnosis conclude() &&;

 private:
  void add_slow_trial(Finding finding);
  void end_streak();

  Diagnosis diagnosis_;
  WorkloadBaselines baselines_;
  DriftDetector drift_;
  NoteCollector notes_;
  Resources sensors_seen_;  // has a value for each sensor that any trial had
  bool has_seen_several_epochs_ = false;
  bool has_seen_normal_trial_ = false;
  // Consecutive trials that were slow from their start, for the same cause. They may become one finding.
  std::vector<Finding> streak_;
  bool streak_follows_normal_trials_ = false;
  int normal_since_streak_ = 0;
};

}  // namespace sweep
