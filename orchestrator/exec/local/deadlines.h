#pragma once

#include <cmath>
#include <optional>

#include "orchestrator/model/state.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep::guardian {

// An attempt's clock, and its `timeout`, `stall_timeout` and `grace`. The clock starts at construction.
class Deadlines {
 public:
  explicit Deadlines(const Limits& limits) : limits_(limits) {}

  // Time spent suspended does not count.
  Seconds elapsed() const { return suspended_at_.value_or(monotonic_seconds() - origin_); }
  void suspend() { suspended_at_ = elapsed(); }
  void resume();

  void note_output() { last_output_ = elapsed(); }
  // While `sweep` does not take the output, the trial may be blocked in a write. No limit ends it then, and a
  // long block does not count for `timeout`.
  void set_blocked(bool is_blocked);
  // The attempt has been asked to stop, so only the grace period matters from now on.
  void start_grace_period() { kill_at_ = elapsed() + limits_.grace; }
  // The attempt has been killed, so no deadline is left.
  void cancel() { kill_at_ = INFINITY; }

  // Until the next deadline. It is infinite if there is none, and while the attempt is suspended.
  Seconds time_left() const;

  // The limit that expires next: kTimeout or kStalled. Returns nullopt during the grace period.
  std::optional<Reason> next_limit() const;

 private:
  Seconds timeout_at() const { return limits_.timeout.value_or(INFINITY) + time_blocked_; }
  Seconds stalls_at() const { return last_output_ + limits_.stall_timeout.value_or(INFINITY); }

  Limits limits_;
  Seconds origin_ = monotonic_seconds();
  std::optional<Seconds> suspended_at_;
  Seconds last_output_ = 0;
  std::optional<Seconds> blocked_at_;
  Seconds time_blocked_ = 0;
  std::optional<Seconds> kill_at_;
};

}  // namespace sweep::guardian
