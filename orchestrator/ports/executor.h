#pragma once

#include <functional>
#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Receives the events of attempts. Each attempt gives one `on_launch`, then any number of reports,
// then exactly one `on_exit`. All calls are made on the event loop's thread.
class AttemptListener {
 public:
  virtual ~AttemptListener() = default;

  // The cluster has given the attempt this job id. The call may be repeated, and may come after the launch.
  virtual void on_queued(int /*slot*/, const std::string& /*job*/) {}
  // An adopted attempt has already run to its end, so pruning it would save no time. Its events follow.
  virtual void on_found_finished(int /*slot*/) {}

  virtual void on_launch(int slot, const Launch& launch) = 0;
  virtual void on_epoch(int slot, const EpochReport& report) = 0;
  virtual void on_usage(int slot, const UsageReport& report) = 0;
  virtual void on_steps(int /*slot*/, const StepReport& /*report*/) {}
  virtual void on_window(int /*slot*/, const StepWindow& /*window*/) {}
  // Under `sweep profile --ops`: this process of the attempt has printed a line, and waits for an answer.
  virtual void on_progress_asked(int /*slot*/, int /*pid*/) {}

  // Every process of the attempt is gone, and the slot is free.
  virtual void on_exit(int slot, const Exit& exit) = 0;

  virtual void on_warning(int slot, const std::string& message) = 0;
  // A failure that affects every trial, such as a full disk. The sweep must stop.
  virtual void on_fault(const std::string& message) = 0;
};

// Runs attempts, one at a time in each slot. All calls are made on the event loop's thread. No method throws:
// failures go to the listener. No method calls the listener before it returns.
//
// tests/conformance has the tests that every executor must pass.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual int slots() const = 0;

  // Starts attempt number `trial.attempts` in a free slot. The listener must outlive the attempt.
  virtual void start(int slot, const Trial& trial, AttemptListener& listener) = 0;

  // Both end the slot's attempt, and its `on_exit` follows. `stop` allows it the sweep's grace period.
  virtual void stop(int slot) = 0;
  virtual void kill(int slot) = 0;

  // Pause and continue all attempts, for Ctrl-Z.
  virtual void suspend() {}
  virtual void resume() {}

  // True if attempts are handed to a cluster, where they wait in a queue and may outlive this process.
  // Only such an executor needs `detach` and `adopt`.
  virtual bool attempts_outlive_run() const { return false; }
  // Leaves the attempts running, and stops calling the listener. Returns false if it cannot.
  virtual bool detach() { return false; }
  // Follows an attempt that an earlier run left running, and replays its events from the launch.
  // The slot may be beyond `slots()`, if the earlier run had more.
  virtual void adopt(int slot, const Trial& trial, AttemptListener& listener) {
    start(slot, trial, listener);
  }

  // Called after the last exit is recorded. Calls back, perhaps at once, when everything is cleaned up.
  virtual void close(const std::function<void()>& callback) { callback(); }
};

}  // namespace sweep
