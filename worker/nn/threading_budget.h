#pragma once

#include <algorithm>
#include <chrono>

namespace worker {

// Decides whether to use several threads. On a busy machine each job waits for a thread that has been
// descheduled, which can make training fifty times slower than on one thread. Time that threads save builds
// up credit, and time that they lose spends it. When the credit runs out, jobs use one thread for a while.
class ThreadingBudget {
 public:
  using Clock = std::chrono::steady_clock;

  bool allows(Clock::time_point now) const { return now >= paused_until_; }

  // `saved` is negative when a parallel job took longer than one thread would have.
  void record(Clock::duration saved, Clock::time_point now) {
    credit_ = std::min(credit_ + saved, kMaxCredit);
    if (credit_.count() >= 0) return;
    // The cap is for a process that was suspended in the middle of a job.
    paused_until_ = now + std::min(-credit_ * kPausePerLoss, kMaxPause);
    credit_ = {};
  }

 private:
  static constexpr Clock::duration kMaxCredit = std::chrono::milliseconds(10);
  static constexpr Clock::duration kMaxPause = std::chrono::seconds(2);
  static constexpr int kPausePerLoss = 50;

  Clock::duration credit_ = kMaxCredit;
  Clock::time_point paused_until_;
};

}  // namespace worker
