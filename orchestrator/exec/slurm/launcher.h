#pragma once

#include <algorithm>
#include <cmath>

#include "orchestrator/base/units.h"
#include "orchestrator/exec/slurm/replies.h"

namespace sweep::slurm {

inline constexpr Seconds kShortestPoll = 5;

// The pause after so many failed calls in a row.
inline Seconds back_off(int failures, Seconds poll) {
  constexpr Seconds kLongestPause = 300;
  return std::min(std::ldexp(std::min(poll, kShortestPoll), std::min(failures - 1, 20)), kLongestPause);
}

// Attempts are named by their keys.
class LauncherListener {
 public:
  virtual ~LauncherListener() = default;
  virtual void on_job(const std::string& key, const std::string& job) = 0;
  virtual void on_job_end(const std::string& key, const JobEnd& end) = 0;
  // It was never submitted, or it ended long ago.
  virtual void on_no_job(const std::string& key) = 0;
  virtual void on_refusal(const std::string& message) = 0;
  virtual void on_notice(const std::string& message) = 0;
};

// Gets an agent started on some node for each attempt, and tells when Slurm is done with it. No method calls
// the listener before it returns, and unknown keys are ignored.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual void submit(const std::string& key) = 0;
  virtual void cancel(const std::string& key) = 0;
  // Calls back once nothing of ours is left with Slurm, or it cannot be reached.
  virtual void close(std::function<void()> callback) = 0;
};

}  // namespace sweep::slurm
