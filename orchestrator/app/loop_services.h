#pragma once

// The ports that are implemented on the event loop.

#include <future>

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/ports/background_runner.h"
#include "orchestrator/ports/clock.h"

namespace sweep {

// The real time, with timers on the event loop.
class LoopClock : public Clock {
 public:
  explicit LoopClock(EventLoop& loop) : loop_(loop) {}

  std::string timestamp() override { return utc_timestamp(); }
  Timer after(Seconds delay, std::function<void()> callback) override {
    return loop_.after(delay, std::move(callback));
  }

 private:
  EventLoop& loop_;
};

// Starts a thread for each job. The destructor waits for a job that is still running.
class ThreadRunner : public BackgroundRunner {
 public:
  explicit ThreadRunner(EventLoop& loop) : loop_(loop) {}

  void run_in_background(std::function<void()> job, std::function<void()> callback) override;

 private:
  EventLoop& loop_;
  std::future<void> job_;
};

}  // namespace sweep
