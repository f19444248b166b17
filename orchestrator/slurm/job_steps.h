#pragma once

#include <deque>
#include <map>

#include "orchestrator/slurm/calls.h"
#include "orchestrator/slurm/launcher.h"

namespace sweep::slurm {

// An `srun` for each attempt. Its exit says when the step is over, so the controller is never asked.
class JobSteps : public Launcher {
 public:
  JobSteps(LoginNode& node, const Calls& calls, std::size_t room, LauncherListener& listener)
      : node_(node), calls_(calls), room_(room), listener_(listener) {}

  void submit(const std::string& key) override;
  void cancel(const std::string& key) override;
  void close(std::function<void()> callback) override;

 private:
  void advance();

  LoginNode& node_;
  const Calls& calls_;
  std::size_t room_;
  LauncherListener& listener_;
  std::deque<std::string> waiting_;
  std::map<std::string, EventLoop::Handle> running_;
  std::function<void()> on_closed_;
  EventLoop::Handle timer_;
};

}  // namespace sweep::slurm
