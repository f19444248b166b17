#pragma once

#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Receives the progress of a run, in order to display it. It is called on the event loop's thread, must not
// block, and has no effect on the run.
class Observer {
 public:
  virtual ~Observer() = default;

  // The attempt is about to be given to the executor. If `is_queued`, it waits there until `on_launch`.
  virtual void on_begin(const Trial& trial, bool is_queued) = 0;
  virtual void on_launch(const Trial& trial, const Launch& launch) = 0;
  virtual void on_epoch(const Trial& trial, const EpochReport& report) = 0;
  virtual void on_usage(const Trial& trial, const UsageReport& report) = 0;
  virtual void on_steps(const Trial& /*trial*/, const StepReport& /*report*/) {}
  virtual void on_window(const Trial& /*trial*/, const StepWindow& /*window*/) {}
  // Called once the end is in the journal.
  virtual void on_end(const Trial& trial, const Exit& exit, const Verdict& verdict) = 0;
  // Every repeat of a point has completed.
  virtual void on_point_score(const PointScore& score) = 0;
  virtual void on_point_added(const RequestedPoint& /*point*/) {}

  virtual void on_trial_warning(const Trial& trial, const std::string& message) = 0;
  // A message about the run as a whole.
  virtual void on_notice(const std::string& message) = 0;
  // The run continues after Ctrl-Z and `fg`. The shell has written to the terminal in between.
  virtual void on_continue() = 0;
};

}  // namespace sweep
