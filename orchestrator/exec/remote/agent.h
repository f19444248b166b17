#pragma once

#include <string>

#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/remote/protocol.h"

namespace sweep::remote {

// What the cluster has told the agent about its place.
struct NodeInfo {
  std::string name;
  std::optional<std::string> job;
  int cpus = 1;
};

// The agent is `sweep` running on a cluster's node. It runs attempts one at a time with the local executor,
// and turns what they do into events. How requests and events travel is left to its caller.
class Agent : AttemptListener {
 public:
  struct Setup {
    NodeInfo node;
    fs::path sweep_folder;
    Variables variables;  // for its trials
    std::function<void(const Event&)> send;
  };

  // `loop` and `sweep` must outlive it.
  Agent(EventLoop& loop, const LoadedSweep& sweep, Setup setup);

  // The attempt's last event is an ExitEvent.
  void start(Trial trial);
  void obey(ControlCommand command);

 private:
  void on_signal(int signal);
  void on_launch(int, const Launch& local) override;
  void on_epoch(int, const EpochReport& report) override { setup_.send(report); }
  void on_usage(int, const UsageReport& report) override { setup_.send(report); }
  void on_steps(int, const StepReport& report) override { setup_.send(report); }
  void on_window(int, const StepWindow& window) override { setup_.send(window); }
  void on_warning(int, const std::string& message) override { setup_.send(WarningEvent{message}); }
  void on_fault(const std::string& message) override;
  void on_exit(int, const Exit& exit) override;

  EventLoop& loop_;
  const SweepSpec& spec_;
  Setup setup_;
  LocalExecutor executor_;
  EventLoop::Handle signals_;
  EventLoop::Handle signal_race_timer_;
  bool was_signalled_ = false;
};

// Throws EnvironmentError for a request of a newer release.
void require_known_version(const TrialRequest& request);

}  // namespace sweep::remote
