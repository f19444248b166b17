#pragma once

#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/channel.h"
#include "orchestrator/platform/process_table.h"

namespace sweep::guardian {

// A guardian's handle on its Python template (python/sweep_template.py). The template is the guardian's
// child, and so is each trial that it forks. Used only while no trial runs.
class TrialTemplate {
 public:
  enum class Readiness { kReady, kUnusable, kInterrupted };

  explicit TrialTemplate(SpawnRequest request) : request_(std::move(request)) {}
  ~TrialTemplate();

  // Starts the template unless it is running, and waits for its imports. Signals from the orchestrator
  // are heeded meanwhile.
  Readiness make_ready(const Channel& orchestrator);

  // Nothing if the template has died.
  std::optional<pid_t> fork(const Channel::Message& launch);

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
