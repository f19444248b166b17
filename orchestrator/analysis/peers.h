#pragma once

#include <unordered_map>

#include "orchestrator/analysis/causes.h"

namespace sweep {

// A trial's point without the parameters that, by their names, leave an epoch's work as it is: seeds, rates,
// folds.
Point work_of(const Timeline& timeline);

// What earlier trials showed to be normal. Its memory is bounded, so it can follow a run.
class Peers {
 public:
  // Whether the trial has been slow all along: against earlier trials that did the same work or, without
  // any, by what the sensors say it lost.
  std::optional<Finding> judge(const Timeline& timeline, const EpochSummary& steady) const;

  // Takes in a trial that has ended, with what `judge` made of it.
  void add(const Timeline& timeline, const EpochSummary& steady, const std::optional<Finding>& finding);

  bool has_like_trials() const { return has_like_trials_; }

 private:
  EpochSummary unhindered(const EpochSummary& steady) const;

  std::unordered_map<std::string, std::vector<EpochSummary>> by_work_;
  double best_cpu_clock_ = NAN;
  double best_gpu_clock_ = NAN;
  bool has_like_trials_ = false;
};

}  // namespace sweep
