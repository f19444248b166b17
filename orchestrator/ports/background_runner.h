#pragma once

#include <functional>

namespace sweep {

// Runs slow computations, such as fitting a sampler's model, without blocking the event loop.
class BackgroundRunner {
 public:
  virtual ~BackgroundRunner() = default;

  // Runs `job` on another thread, and then `callback` on the loop. If the job throws, the loop throws the
  // same exception instead. The caller must wait for the callback before it starts another job.
  virtual void run_in_background(std::function<void()> job, std::function<void()> callback) = 0;
};

}  // namespace sweep
