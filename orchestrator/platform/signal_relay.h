#pragma once

#include <csignal>
#include <optional>

#include "orchestrator/platform/channel.h"

namespace sweep {

// The argv[0] that makes `sweep` run `serve_as_witness`.
inline constexpr const char* kWitnessName = "signal-witness";

// Receives the signals of a process that stands in front of a child in its own process group.
//
// The child must get each signal once: a second Ctrl-C would cut short the checkpoint that the first one
// began. The kernel does not say whether a signal was sent to the group or to us alone, so an idle helper in
// the group is asked whether it got one too.
class SignalRelay {
 public:
  struct Received {
    int signal = 0;
    bool has_reached_group = false;
  };

  // Blocks the signals in this thread for good. Call it before any other thread starts.
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  ~SignalRelay();

  // Readable while a signal is waiting.
  int fd() const { return signals_.get(); }
  std::optional<Received> receive() const;

 private:
  bool has_witnessed(int signal) const;

  Descriptor signals_;
  std::optional<Channel> witness_;
  pid_t witness_pid_ = -1;
};

int serve_as_witness();

// Takes the signal's default action now, whether or not it is blocked, and leaves no core dump. For a stop
// signal, it returns when we are continued.
void take_default_action(int signal);

}  // namespace sweep
