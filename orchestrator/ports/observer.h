#pragma once

#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Is told how a run goes, to show it. It decides nothing, and must not block.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_begin(const Trial& trial) = 0;
  virtual void on_launch(const Trial& trial, const Launch& launch) = 0;
  virtual void on_epoch(const Trial& trial, const EpochReport& report) = 0;
  virtual void on_usage(const Trial& trial, const UsageReport& report) = 0;
  virtual void on_end(const Trial& trial, const Exit& exit, const Verdict& verdict) = 0;
  virtual void on_point_score(const PointScore& score) = 0;
  virtual void on_trial_warning(const Trial& trial, const std::string& message) = 0;
  virtual void on_notice(const std::string& message) = 0;

  // After Ctrl-Z and `fg`: others have written to the terminal.
  virtual void on_continue() = 0;
};

}  // namespace sweep
