#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/exec/slurm/replies.h"

namespace sweep::slurm {

// Decides when to ask Slurm about our jobs, and asks. One poll is one `squeue`, and one `scancel` if needed.
// While Slurm does not answer, polls get further apart.
class QueuePoller {
 public:
  struct Handlers {
    std::function<void()> on_begin;
    // Receives the sweep's jobs as squeue listed them, and returns the ids of those to cancel.
    std::function<std::vector<std::string>(std::vector<ListedJob>)> on_listing;
    // Called after each poll, with the error if Slurm did not answer. Polls do not repeat by themselves.
    std::function<void(const std::optional<std::string>&)> on_end;
  };

  QueuePoller(LoginNode& node, const Commands& commands, Seconds interval, Handlers handlers)
      : node_(node), commands_(commands), interval_(interval), handlers_(std::move(handlers)) {}

  // Each schedules one poll, with its delay counted from the start of the previous poll. They do nothing
  // while a poll is in progress.
  void poll_as_usual();
  void poll_soon();
  void poll_now();  // without backing off

  // Abandons any poll that is planned or in progress.
  void stop();
  void cancel_planned_poll();

  bool is_polling() const { return call_ != nullptr; }
  Seconds last_began_at() const { return began_at_; }

 private:
  void poll_within(Seconds interval);
  void poll();
  void finish(const std::optional<std::string>& error);

  LoginNode& node_;
  const Commands& commands_;
  Seconds interval_;
  Handlers handlers_;

  EventLoop::Handle timer_;
  EventLoop::Handle call_;
  Seconds created_at_ = node_.now();
  Seconds began_at_ = -HUGE_VAL;
  Seconds planned_at_ = HUGE_VAL;
  int failures_in_a_row_ = 0;
};

}  // namespace sweep::slurm
