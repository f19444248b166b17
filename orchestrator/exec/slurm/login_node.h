#pragma once

#include "orchestrator/platform/background_command.h"

namespace sweep::slurm {

struct CommandLine {
  std::vector<std::string> words;
  std::vector<std::string> hidden_variables;  // removed from our environment
  std::optional<Seconds> timeout = 120;
};

// The clock and Slurm's commands, as an interface so that tests can simulate a cluster. A callback is never
// called at once, and never after its handle is destroyed.
class LoginNode {
 public:
  virtual ~LoginNode() = default;
  virtual Seconds now() const = 0;
  [[nodiscard]] virtual EventLoop::Handle after(Seconds delay, std::function<void()> callback) = 0;
  [[nodiscard]] virtual EventLoop::Handle run(const CommandLine& call,
                                              std::function<void(const CommandResult&)> callback) = 0;
};

std::unique_ptr<LoginNode> this_login_node(EventLoop& loop);

// Throws EnvironmentError unless the command is on PATH.
void require_command(const std::string& name);

}  // namespace sweep::slurm
