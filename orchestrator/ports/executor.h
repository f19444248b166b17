#pragma once

#include <functional>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {

// Hears of each attempt: its launch, then any epochs and what they used, then exactly one exit.
class AttemptListener {
 public:
  virtual ~AttemptListener() = default;
  // The id of the job that it waits in. It may be told twice, or late.
  virtual void on_queued(int /*slot*/, const std::string& /*job*/) {}
  // An adopted attempt has run to its end already, so stopping it would save nothing. Its events follow.
  virtual void on_found_finished(int /*slot*/) {}
  virtual void on_launch(int slot, const Launch& launch) = 0;
  virtual void on_epoch(int slot, const EpochReport& report) = 0;

  virtual void on_usage(int slot, const UsageReport& report) = 0;
  // Every process of the attempt is gone, and the slot is free.
  virtual void on_exit(int slot, const Exit& exit) = 0;

  virtual void on_warning(int slot, const std::string& message) = 0;

  // Something that no trial is to blame for, such as a full disk. The sweep must stop.
  virtual void on_fault(const std::string& message) = 0;
};

// Runs attempts, one at a time in each slot. Everything happens on one thread, no method throws,
// and none calls the listener before it returns.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual int slots() const = 0;

  // Starts attempt number `trial.attempts`. The listener must outlive it.
  virtual void start(int slot, const Trial& trial, AttemptListener& listener) = 0;

  // The attempt's exit follows: after at most the grace period, or at once.
  virtual void stop(int slot) = 0;
  virtual void kill(int slot) = 0;

  // For Ctrl-Z.
  virtual void suspend() {}
  virtual void resume() {}

  // Where attempts outlive their run, `detach` leaves them running, falls silent and returns true. A later
  // run adopts them, in slots that may lie past `slots()`, and hears of each from its launch.
  virtual bool detach() { return false; }
  virtual void adopt(int slot, const Trial& trial, AttemptListener& listener) {
    start(slot, trial, listener);
  }
  // After the last exit is recorded. Calls back, perhaps at once, when nothing of the run is left.
  virtual void close(const std::function<void()>& callback) { callback(); }
};

// A shutdown or a batch system signals a trial and its supervisor in either order, and a trial with a handler
// may then exit like any other. This says whether the exit could be one of those.
inline bool may_answer_a_stop_signal(const Exit& exit) {
  // A shell reports its child's death by a signal as 128 and the number.
  return !exit.forced_reason &&
         (exit.handled_sigterm || is_stop_signal(exit.signal.value_or(exit.code.value_or(0) - 128)));
}

}  // namespace sweep
