#pragma once

#include "orchestrator/analysis/drift.h"
#include "orchestrator/analysis/notes.h"
#include "orchestrator/analysis/peers.h"

namespace sweep {

// Diagnoses a sweep from its trials, given one at a time in the order in which they began.
class SweepDoctor {
 public:
  void examine(const Timeline& timeline);
  Diagnosis conclude() &&;

 private:
  void add_slow_trial(Finding finding);
  void end_streak();

  Diagnosis diagnosis_;
  Peers peers_;
  Drift drift_;
  Notes notes_;
  Resources sensed_;
  bool has_seen_normal_trial_ = false;
  std::vector<Finding> streak_;  // trials that are slow from their start, one after another, for one cause
  bool streak_follows_normal_trials_ = false;
  int normal_since_streak_ = 0;
};

}  // namespace sweep
