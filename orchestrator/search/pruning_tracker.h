#pragma once

#include <set>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/search/pruner.h"

namespace sweep {

// Records the losses of all trials, and asks the pruner about a running trial whenever one of its epochs
// ends. It is used only on the scheduler's thread.
//
// An epoch has certainly ended when the next one reports, but waiting for that wastes an epoch of every
// pruned trial. So once the script has shown that it reports the objective last in each epoch, that report is
// taken as the end of the epoch. An epoch that may be the trial's last is not checked.
//
// With `repeats`, only a point's first trial is compared with others, or its repeats would prune each other.
// The repeats are pruned if the first trial was. The patience rule compares no trials, so it checks them all.
class PruningTracker {
 public:
  // `spec` must have early stopping and an objective, and must outlive the tracker.
  PruningTracker(const SweepSpec& spec, const History& history);

  // Call these just before and just after `apply_report`. Each returns a verdict if the trial should stop.
  std::optional<Verdict> before_report(const Trial& trial, const EpochReport& report);
  std::optional<Verdict> after_report(const Trial& trial, const EpochReport& report);

  // Call this when the trial has reached a final state, and not when it will be retried.
  void on_end(const Trial& trial, State state);

 private:
  // What has been recorded of one unfinished trial.
  struct RecordedLosses {
    Losses losses;
    std::vector<std::pair<std::int64_t, double>> compared;  // the steps and values that `peers_` includes
    std::int64_t last_epoch = 0;                            // the epoch of `losses.latest`
    bool reported_after_objective = false;  // more metrics followed the objective in the latest epoch
  };

  // Adds the curve's new epochs to `recorded` and to `peers_`. Returns whether there were any.
  bool record_losses(RecordedLosses& recorded, const Curve& curve);
  // Adds one step, and returns the value to compare at it, if any.
  std::optional<double> add_step(Losses& losses, double value) const;
  void remove_losses(RecordedLosses& recorded);
  std::optional<Verdict> check_trial(const Trial& trial);
  bool is_compared(int repeat) const;
  bool may_be_last_epoch(const Trial& trial) const;

  const SweepSpec& spec_;
  std::unique_ptr<Pruner> pruner_;
  Pruner::PeerValues peers_;
  std::map<std::int64_t, RecordedLosses> recorded_;     // by trial number
  std::set<std::int64_t> pruned_points_;                // by key
  std::optional<bool> objective_ends_epoch_;            // nullopt until an epoch has shown it
  std::optional<std::int64_t> completed_trial_epochs_;  // the length of the latest completed trial
};

}  // namespace sweep
