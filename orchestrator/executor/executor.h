#pragma once

#include <string>

#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Hears of each attempt: its launch, then any epochs and what they used, then exactly one exit.
class AttemptListener {
 public:
  virtual ~AttemptListener() = default;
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
};

}  // namespace sweep
