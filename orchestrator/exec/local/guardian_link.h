#pragma once

#include <functional>
#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/channel.h"
#include "orchestrator/platform/event_loop.h"

namespace sweep {

// Starts a guardian, and is our end of the socket to it. Destroying the link makes the guardian kill its
// attempt and exit.
class GuardianLink {
 public:
  // Both are called on the loop. Only `on_death` may destroy the link.
  struct Handlers {
    std::function<void(const guardian::Record&)> on_record;
    std::function<void()> on_death;
  };

  // Throws EnvironmentError.
  GuardianLink(EventLoop& loop, const guardian::Settings& settings, Handlers handlers);
  ~GuardianLink();

  pid_t pid() const { return pid_; }

  // If the guardian has died, the message is dropped and `on_death` follows.
  void send(const guardian::Words& message) const { channel_->send(message); }

 private:
  void receive();

  Handlers handlers_;
  std::optional<Channel> channel_;
  pid_t pid_ = -1;
  std::string received_;  // the start of a record that is not complete yet
  EventLoop::Handle watch_;
};

}  // namespace sweep
