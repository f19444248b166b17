#pragma once

#include <algorithm>
#include <cmath>

#include "orchestrator/base/units.h"
#include "orchestrator/exec/slurm/replies.h"

namespace sweep::slurm {

inline constexpr Seconds kMinPollInterval = 5;

// How long to wait after this many failed calls in a row.
inline Seconds backoff_delay(int failures, Seconds poll) {
  constexpr Seconds kMaxPause = 300;
  return std::min(std::ldexp(std::min(poll, kMinPollInterval), std::min(failures - 1, 20)), kMaxPause);
}

// Receives what a Launcher learns from Slurm. `key` is an attempt's `attempt_key`.
class LauncherListener {
 public:
  virtual ~LauncherListener() = default;
  // The attempt's job id is now known.
  virtual void on_job(const std::string& key, const std::string& job) = 0;
  virtual void on_job_end(const std::string& key, const JobEnd& end) = 0;
  // Slurm lists no job for it: it was never submitted, or it ended long ago.
  virtual void on_no_job(const std::string& key) = 0;
  // Slurm will never run what this sweep asks for, so the run must stop.
  virtual void on_refusal(const std::string& message) = 0;
  virtual void on_notice(const std::string& message) = 0;
};

// Has Slurm start an agent for each attempt, and reports when Slurm has finished with it. No method calls
// the listener before it returns, and unknown keys are ignored.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual void submit(const std::string& key) = 0;
  virtual void cancel(const std::string& key) = 0;
  // Calls back when Slurm has no more of our jobs, or cannot be reached.
  virtual void close(std::function<void()> callback) = 0;
};

}  // namespace sweep::slurm
