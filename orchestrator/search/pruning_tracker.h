#pragma once

#include <set>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/search/loss_table.h"

namespace sweep {

// Decides when to ask the pruner about a running trial: whenever one of its epochs ends, or whenever it
// reports the objective with a step. It is used only on the scheduler's thread.
//
// An epoch has certainly ended when the next one reports, but waiting for that wastes an epoch of every
// pruned trial. So once the script has shown that it reports the objective last in each epoch, that report is
// taken as the end of the epoch. An epoch or a step that may be the trial's last is checked only when another
// follows.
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
  // The same, around `apply_step`.
  std::optional<Verdict> before_step(const Trial& trial, const StepFigure& figure);
  std::optional<Verdict> after_step(const Trial& trial, const StepFigure& figure);

  // Call this when the trial has reached a final state, and not when it will be retried. It returns a warning
  // if this is the first trial to complete, and was too short to be pruned.
  std::optional<std::string> on_end(const Trial& trial, State state);
  // Call this instead for a trial that breaks a constraint. It cannot win, so no other has to keep up with
  // it.
  void on_infeasible(const Trial& trial);

 private:
  void add_finished(std::int64_t number, int repeat, State state, const Curve& epochs, const Curve& steps);
  bool counts_epochs(const Trial& trial) const;
  bool counts_steps(const StepFigure& figure) const;
  std::optional<Verdict> check(const Trial& trial, LossTable& table, const Curve& curve);
  std::optional<Verdict> check_epochs(const Trial& trial);
  bool is_compared(int repeat) const;
  // What the trial's `epochs` parameter says, or 0.
  std::int64_t planned_epochs(const Trial& trial) const;
  bool may_be_last_epoch(const Trial& trial) const;
  std::optional<std::string> warn_if_too_short(const Trial& trial) const;

  const SweepSpec& spec_;
  std::optional<EarlyStopping::Unit> unit_;
  std::vector<std::string> epoch_parameters_;  // those whose names say that they count epochs
  LossTable by_epoch_;
  LossTable by_step_;
  bool is_objective_an_evaluation_;  // to judge by its name
  bool has_several_epochs_ = false;  // some trial has had the objective in more than one epoch
  bool has_finished_trial_ = false;  // one has completed or been pruned

  std::set<std::int64_t> pruned_points_;             // by key
  std::set<std::int64_t> reported_after_objective_;  // trials in whose latest epoch more metrics followed it
  std::optional<bool> objective_ends_epoch_;         // nullopt until an epoch has shown it
  // The lengths of the latest completed trial.
  std::optional<std::int64_t> completed_trial_epochs_;
  std::optional<std::int64_t> completed_trial_steps_;
};

}  // namespace sweep
