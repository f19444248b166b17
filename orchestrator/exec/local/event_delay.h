#pragma once

// A guardian notes the time when it sees output or an exit. That is late if it was busy, stopped or waiting
// for a CPU when the event happened. These classes give a bound on how late. Times are on the monotonic
// clock.

#include "orchestrator/platform/run_queue_clock.h"

namespace sweep::guardian {

// One call to `poll`.
struct Wait {
  Seconds began = 0;
  Seconds woke = 0;  // when the guardian was ready to run again. It equals `began` if it may not have slept
};

class WaitTimer {
 public:
  void begin();
  // `was_stopped` says that the process got SIGCONT, and so may have been stopped at any time.
  Wait end(bool was_stopped);

 private:
  Seconds new_run_queue_time(Seconds now);

  RunQueueClock run_queue_;
  Seconds run_queue_total_ = run_queue_.read();
  Seconds run_queue_read_at_ = monotonic_seconds();
  Seconds began_ = 0;
};

// The delay for one kind of event.
class EventDelay {
 public:
  // Call it after each wait that the event would have ended.
  void note_wait(const Wait& wait);

  // For an event that is seen now.
  Seconds current() const { return monotonic_seconds() - earliest_; }

 private:
  Seconds earliest_ = monotonic_seconds();  // any earlier event has been handled
  Seconds checked_at_ = earliest_;
};

}  // namespace sweep::guardian
