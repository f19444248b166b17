#pragma once

#include <functional>
#include <optional>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/channel.h"
#include "orchestrator/platform/event_loop.h"

namespace sweep {

// The orchestrator's end of one guardian, which it starts. Destroying the link makes the guardian
// end its trial and exit.
class GuardianLink {
 public:
  // Gets no words when the guardian has died.
  using Receiver = std::function<void(const guardian::Words&)>;

  // Throws EnvironmentError.
  GuardianLink(EventLoop& loop, Receiver receive);
  ~GuardianLink();

  pid_t pid() const { return pid_; }

  // A guardian that has died is reported to the receiver, not here.
  void launch(const guardian::Job& job, const Descriptor& output, const Descriptor& errors);
  void use_template(const SpawnRequest& request);
  void signal(int signal);

 private:
  std::optional<Channel> channel_;
  pid_t pid_ = -1;
  EventLoop::Handle watch_;
};

}  // namespace sweep
