#pragma once

#include <set>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/search/pruner.h"

namespace sweep {

// Follows running trials, and puts each epoch to the pruner once it is over.
//
// An epoch is surely over when the next one reports, but waiting for that wastes an epoch of every trial that
// is stopped. So once the script has shown that the objective is the last thing that it reports of an epoch,
// that report ends the epoch. What may be a trial's last epoch is not judged.
//
// Under `repeats` only a point's first trial competes, or its repeats would prune each other. They share its
// fate.
class PruningTracker {
 public:
  // `spec` has early stopping, and must outlive the referee.
  PruningTracker(const SweepSpec& spec, const History& history);

  // Around the moment at which the trial absorbs the report. Each returns the verdict, if it is to stop.
  std::optional<Verdict> before(const Trial& trial, const EpochReport& report);
  std::optional<Verdict> after(const Trial& trial, const EpochReport& report);

  // The trial has ended for good.
  void on_end(const Trial& trial, State state);

 private:
  struct RecordedLosses {
    std::vector<double> losses;  // that are in the field
    std::int64_t last_epoch = 0;
    bool reported_after_objective = false;  // in its latest epoch
  };

  bool record_losses(RecordedLosses& recorded, const Curve& curve);
  void remove_losses(RecordedLosses& recorded);
  std::optional<Verdict> check_trial(const Trial& trial);
  bool is_compared(int repeat) const;
  bool may_be_last_epoch(const Trial& trial) const;

  const SweepSpec& spec_;
  std::unique_ptr<Pruner> pruner_;
  Pruner::PeerValues peers_;
  std::map<std::int64_t, RecordedLosses> recorded_;
  std::set<std::int64_t> pruned_points_;
  std::optional<bool> objective_ends_epoch_;
  std::optional<std::int64_t> completed_trial_epochs_;
};

}  // namespace sweep
