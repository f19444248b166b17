#pragma once

#include "orchestrator/exec/remote/protocol.h"
#include "orchestrator/ports/executor.h"

namespace sweep::remote {

// Passes one attempt's events on to its listener, all but the exit, and keeps what is needed if that never
// comes.
class EventRelay {
 public:
  EventRelay(int slot, AttemptListener& listener) : slot_(slot), listener_(&listener) {}

  void forward(const Event& event);

  AttemptListener& listener() const { return *listener_; }
  bool has_launched() const { return has_launched_; }
  const std::optional<ExitEvent>& exit_event() const { return exit_event_; }
  // The time of its epochs, which is the best measure of an attempt whose end nobody saw.
  Seconds seconds() const { return earlier_seconds_ + epoch_seconds_; }

 private:
  int slot_;
  AttemptListener* listener_;
  bool has_launched_ = false;
  std::optional<ExitEvent> exit_event_;
  std::int64_t epoch_ = 0;
  Seconds epoch_seconds_ = 0;
  Seconds earlier_seconds_ = 0;
};

}  // namespace sweep::remote
