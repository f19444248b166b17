#include "orchestrator/exec/local/event_delay.h"

#include <utility>

namespace sweep::guardian {

// The clock is read from /proc, so a recent reading is reused. That adds at most its age to a delay.
Seconds WaitTimer::new_run_queue_time(Seconds now) {
  constexpr Seconds kMaxAge = 0.005;
  if (now < run_queue_read_at_ + kMaxAge) return 0;
  run_queue_read_at_ = now;
  const Seconds earlier = std::exchange(run_queue_total_, run_queue_.read());
  return run_queue_total_ - earlier;
}

void WaitTimer::begin() {
  began_ = monotonic_seconds();
  new_run_queue_time(began_);
}

Wait WaitTimer::end(bool was_stopped) {
  constexpr Seconds kMinSleep = 0.001;
  const Seconds now = monotonic_seconds();
  const Seconds woke = now - new_run_queue_time(now);
  return {began_, was_stopped || woke < began_ + kMinSleep ? began_ : woke};
}

void EventDelay::note_wait(const Wait& wait) {
  // If it slept, nothing had happened until it woke. If not, the event may be as old as the previous check.
  earliest_ = wait.woke > wait.began ? wait.woke : checked_at_;
  checked_at_ = wait.woke;
}

}  // namespace sweep::guardian
