#include "orchestrator/exec/local/guarded_attempt.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace sweep::guardian {
namespace {

// A guardian blocks all signals, and has a process group of its own as its trial does. So it has one of these
// pending only if the trial got it too. The sender may go through the processes one by one, which takes a
// moment.
bool has_reached_guardian(std::initializer_list<int> signals) {
  constexpr timespec kTimeout = {0, 250'000'000};
  sigset_t wanted;
  ::sigemptyset(&wanted);
  for (const int signal : signals) ::sigaddset(&wanted, signal);
  return TEMP_FAILURE_RETRY(::sigtimedwait(&wanted, nullptr, &kTimeout)) > 0;
}

}  // namespace

int GuardedAttempt::output_fd() const {
  return next_read_at_ > 0 || sender_.is_full() ? -1 : output_.fd();
}

void GuardedAttempt::note_wait(const Wait& wait) {
  exit_delay_.note_wait(wait);
  if (output_fd() >= 0) output_delay_.note_wait(wait);
}

void GuardedAttempt::on_output() {
  const std::size_t bytes = output_.relay(deadlines_, output_delay_);
  if (bytes == 0) return;
  // Waking for each line of a burst would slow the trial that prints it. So after a small read, the next
  // waits a moment. A line's time can be late by that much. There is no pause for a trial that uses both
  // streams, because the order of its lines would be lost.
  constexpr std::size_t kSmallRead = 4096;
  constexpr Seconds kPauseAfterSmallRead = 0.00025;
  if (bytes < kSmallRead && !output_.has_used_both_streams())
    next_read_at_ = monotonic_seconds() + kPauseAfterSmallRead;
  deadlines_.note_output();
  // A script that prints has probably installed its handlers by now. Each check reads /proc, so they are
  // spaced out.
  constexpr Seconds kHandlerCheckInterval = 0.002;
  next_handler_check_at_ = handler_checked_at_ + kHandlerCheckInterval;
}

void GuardedAttempt::on_control(Control control) {
  switch (control) {
    case Control::kStop:
      return stop(Reason::kStopped, true);
    case Control::kRelayStop:
      return stop(Reason::kStopped, !has_reached_guardian({SIGTERM, SIGINT, SIGHUP}));
    case Control::kRelayUser1:
    case Control::kRelayUser2:
      if (const int signal = control == Control::kRelayUser1 ? SIGUSR1 : SIGUSR2;
          !has_reached_guardian({signal}))
        tree_.signal(signal);
      return;
    case Control::kKill:
      return kill(Reason::kStopped);
    case Control::kSuspend:
      tree_.signal(SIGSTOP);
      deadlines_.suspend();
      return sender_.add({Record::Kind::kSuspended, elapsed()});
    case Control::kResume:
      deadlines_.resume();
      return tree_.signal(SIGCONT);
  }
}

void GuardedAttempt::stop(Reason reason, bool sends_sigterm) {
  if (stop_reason_ || has_ended()) return;
  stop_reason_ = reason;
  deadlines_.start_grace_period();
  tree_.let_others_outlive_leader();
  if (!sends_sigterm) return;
  tree_.signal(SIGTERM);
  tree_.signal(SIGCONT);  // a stopped process would not run its handler
}

void GuardedAttempt::kill(Reason reason) {
  if (has_ended()) return;
  if (!stop_reason_) stop_reason_ = reason;
  deadlines_.cancel();
  tree_.kill();
}

Seconds GuardedAttempt::next_check_at() const {
  return std::min({monotonic_seconds() + deadlines_.time_left(), memory_.next_check_at(), tree_.ends_at(),
                   next_handler_check_at_, next_read_at_ > 0 ? next_read_at_ : INFINITY});
}

void GuardedAttempt::check_limits() {
  const Seconds now = monotonic_seconds();
  if (now >= next_read_at_) next_read_at_ = 0;
  if (now >= next_handler_check_at_) {
    tree_.check_for_sigterm_handler();
    handler_checked_at_ = now;
    next_handler_check_at_ = INFINITY;
  }
  if (memory_.is_exceeded([this] { return tree_.list(); })) kill(Reason::kMemory);

  deadlines_.set_blocked(sender_.is_full());
  // A trial is not silent if its output is waiting for us to read it.
  if (deadlines_.time_left() <= 0 && output_.drain(deadlines_, output_delay_)) deadlines_.note_output();
  if (deadlines_.time_left() > 0) return;
  if (const auto limit = deadlines_.next_limit()) return stop(*limit, true);
  kill(Reason::kStopped);
}

EndInfo GuardedAttempt::finish() {
  // The last output is timed first, because killing the other processes can take long.
  output_.drain(deadlines_, output_delay_);
  EndInfo end = tree_.finish([this](const std::string& warning) {
    sender_.add({Record::Kind::kWarning, elapsed(), warning});
  });
  output_.drain(deadlines_, output_delay_);
  output_.finish(deadlines_);
  end.stop_reason = stop_reason_;
  end.peak_bytes = std::max(end.peak_bytes, memory_.peak_bytes());
  return end;
}

}  // namespace sweep::guardian
