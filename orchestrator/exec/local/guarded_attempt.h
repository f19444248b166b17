#pragma once

#include <optional>

#include "orchestrator/exec/local/deadlines.h"
#include "orchestrator/exec/local/memory_limit.h"
#include "orchestrator/exec/local/output_relay.h"
#include "orchestrator/exec/local/process_tree.h"

namespace sweep::guardian {

// One running attempt, inside its guardian. It stops the attempt's processes when asked to, or at a limit.
class GuardedAttempt {
 public:
  // `deadlines` must have been created just before the trial's process started, since it times the attempt.
  GuardedAttempt(ProcessTree tree, OutputRelay output, const Deadlines& deadlines, const Limits& limits,
                 RecordSender& sender)
      : tree_(std::move(tree)),
        output_(std::move(output)),
        deadlines_(deadlines),
        memory_(limits.memory_bytes),
        sender_(sender) {}

  // The descriptor to wait on, or -1 if output should not be read now.
  int output_fd() const;
  // Call it after each wait, before handling its events.
  void note_wait(const Wait& wait);
  void on_output();
  void on_child_exit() { tree_.reap(); }
  void on_control(Control control);

  // When `check_limits` must be called even if nothing else happens, on the monotonic clock.
  Seconds next_check_at() const;
  void check_limits();

  bool has_ended() const { return tree_.has_ended(); }
  // Kills what is left, and relays the last output.
  EndInfo finish();
  Seconds elapsed() const { return deadlines_.elapsed(); }
  Seconds exit_delay() const { return exit_delay_.current(); }

 private:
  void stop(Reason reason, bool sends_sigterm);
  void kill(Reason reason);

  ProcessTree tree_;
  OutputRelay output_;
  Deadlines deadlines_;
  MemoryLimit memory_;
  EventDelay output_delay_;
  EventDelay exit_delay_;
  RecordSender& sender_;
  std::optional<Reason> stop_reason_;

  Seconds next_read_at_ = 0;  // 0 unless reading is paused
  Seconds handler_checked_at_ = monotonic_seconds();
  Seconds next_handler_check_at_ = INFINITY;
};

}  // namespace sweep::guardian
