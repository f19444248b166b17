#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/exec/slurm/replies.h"

namespace sweep::slurm {

// Runs `sbatch` for queued attempts, one call at a time. It pauses between calls, and longer after each
// failure.
class JobSubmitter {
 public:
  using ResultHandler =
      std::function<void(const std::string& key, const Submission& submission, const CommandResult& result)>;

  JobSubmitter(LoginNode& node, const Commands& commands, Seconds poll_interval, ResultHandler on_result)
      : node_(node), commands_(commands), poll_interval_(poll_interval), on_result_(std::move(on_result)) {}

  void add(const std::string& key);
  // For the result handler: this attempt is submitted again before any other.
  void retry(const std::string& key) { queue_.push_front(key); }
  // Returns false if the attempt is not queued, because sbatch has been called for it.
  bool remove(const std::string& key) { return std::erase(queue_, key) > 0; }

  // Abandons any call in progress, and makes no more.
  void stop() { call_or_pause_.reset(); }

  bool is_calling() const { return is_calling_; }
  int failures_in_a_row() const { return failures_in_a_row_; }

 private:
  void submit_next();

  LoginNode& node_;
  const Commands& commands_;
  Seconds poll_interval_;
  ResultHandler on_result_;
  std::deque<std::string> queue_;
  EventLoop::Handle call_or_pause_;
  bool is_calling_ = false;
  int failures_in_a_row_ = 0;
};

}  // namespace sweep::slurm
