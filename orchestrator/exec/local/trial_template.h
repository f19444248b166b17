#pragma once

#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/channel.h"
#include "orchestrator/platform/process_table.h"

namespace sweep::guardian {

// A guardian's handle on its template: a Python process that has imported the `preload` modules, and forks a
// trial on request. Each trial is made a child of the guardian. Use it only while no trial is running.
class TrialTemplate {
 public:
  enum class Readiness { kReady, kUnusable, kInterrupted };

  explicit TrialTemplate(SpawnRequest request) : request_(std::move(request)) {}
  ~TrialTemplate();

  // Starts the template unless it is running, and waits for its imports. A request from `sweep` to stop
  // interrupts the wait.
  Readiness make_ready(const Channel& orchestrator);

  // Returns the trial's pid, or nothing if the template has died.
  std::optional<pid_t> fork(const SpawnRequest& trial);

  pid_t pid() const { return process_.pid; }
  const std::string& why_unusable() const { return why_unusable_; }

 private:
  Readiness await_imports(const Channel& orchestrator);
  Readiness give_up(std::string reason);

  SpawnRequest request_;
  std::optional<Channel> channel_;
  ProcessInfo process_;
  std::string why_unusable_;
};

}  // namespace sweep::guardian
