#pragma once

#include <deque>
#include <map>

#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/exec/slurm/launcher.h"

namespace sweep::slurm {

// Runs each attempt as a step of the allocation that we are in. A step is over when its `srun` exits, so
// there is no polling.
class JobSteps : public Launcher {
 public:
  JobSteps(LoginNode& node, const Commands& calls, std::size_t capacity, Seconds poll,
           LauncherListener& listener)
      : node_(node), commands_(calls), capacity_(capacity), poll_(poll), listener_(listener) {}

  void submit(const std::string& key) override;
  void cancel(const std::string& key) override;
  void close(std::function<void()> callback) override;

 private:
  void advance();
  void on_end(const std::string& key, const CommandResult& result);

  LoginNode& node_;
  const Commands& commands_;
  std::size_t capacity_;
  Seconds poll_;
  LauncherListener& listener_;
  std::deque<std::string> waiting_;
  std::map<std::string, EventLoop::Handle> running_;
  std::function<void()> on_closed_;
  EventLoop::Handle timer_;
  EventLoop::Handle pause_;
  int outages_ = 0;  // calls in a row that could not reach the controller
};

}  // namespace sweep::slurm
