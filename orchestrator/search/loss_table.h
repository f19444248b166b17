#pragma once

#include <span>

#include "orchestrator/search/pruner.h"

namespace sweep {

// The losses of all trials, counted in one unit, and the pruner that compares them.
class LossTable {
 public:
  LossTable(EarlyStopping settings, const Objective& objective, EarlyStopping::Unit unit);

  // Adds the points of the trial's curve that follow those already recorded. Returns whether there were any.
  bool record(std::int64_t trial, const Curve& curve, std::int64_t planned_length = 0);
  // Takes the trial's values out again.
  void remove(std::int64_t trial);
  // Replaces the trial's values with those of its whole curve. They can no longer be removed.
  void record_finished(std::int64_t trial, const Curve& curve, bool has_completed);

  // The trial must have recorded a point.
  std::optional<std::string> reason_to_prune(std::int64_t trial) const;

  // How far a trial with this curve has come.
  std::int64_t length_of(const Curve& curve) const;
  EarlyStopping::Unit unit() const { return settings_.unit.value(); }

 private:
  struct RunningTrial {
    Losses losses;
    std::int64_t last_point = -1;  // the epoch or step of `losses.latest`
  };

  void add_completed(const Losses& losses, double loss);

  EarlyStopping settings_;
  Objective objective_;
  std::unique_ptr<Pruner> pruner_;
  Peers peers_;
  std::map<std::int64_t, RunningTrial> running_;  // by trial number
};

}  // namespace sweep
