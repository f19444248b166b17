#pragma once

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/ports/clock.h"

namespace sweep {

// Counts a run's time against `time_budget`. It counts ticks of a timer and reads no clock, so the time for
// which the process or the machine is suspended does not count.
class TimeBudget {
 public:
  // `on_tick` gets this run's time so far. `used` is that of the earlier runs.
  TimeBudget(Clock& clock, Seconds budget, Seconds used, std::function<void(Seconds)> on_tick)
      : clock_(clock), budget_(budget), left_(budget - used), on_tick_(std::move(on_tick)) {}

  void start();
  void stop() { timer_.reset(); }
  bool is_spent() const { return is_budget_spent(left_); }

 private:
  Clock& clock_;
  Seconds budget_;
  Seconds left_;
  Seconds counted_ = 0;
  std::function<void(Seconds)> on_tick_;
  Clock::Timer timer_;
};

}  // namespace sweep
