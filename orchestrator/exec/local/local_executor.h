#pragma once

#include <memory>
#include <vector>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/exec/local/local_attempt.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/ports/executor.h"

namespace sweep {

// Runs each attempt as a new process on this machine, under its slot's guardian.
class LocalExecutor : public Executor {
 public:
  struct Setup {
    fs::path sweep_folder;
    std::vector<Variables> slots;
  };

  // `loop` and `sweep` must outlive the executor.
  LocalExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup);

  int slots() const override { return static_cast<int>(slots_.size()); }
  void start(int slot, const Trial& trial, AttemptListener& listener) override;
  void stop(int slot) override;
  void kill(int slot) override;

  void suspend() override;
  void resume() override;

  // Like `stop`, for an attempt whose processes have had their SIGTERM from elsewhere.
  void await_end(int slot);

 private:
  struct Slot {
    std::unique_ptr<GuardianLink> guardian;
    std::unique_ptr<LocalAttempt> attempt;
    AttemptListener* listener = nullptr;
  };

  Slot& at(int slot) { return slots_[static_cast<std::size_t>(slot)]; }
  void launch(int slot, const Trial& trial);
  void start_guardian(int slot, const Invocation& first);
  Launch describe(int slot, const SpawnRequest& request);
  void warn_soon(int slot, std::string message);
  void receive(int slot, const guardian::Words& words);
  void end_orphans();
  void finish(int slot, const std::optional<guardian::Ending>& ending);

  EventLoop& loop_;
  const LoadedSweep& sweep_;
  Setup setup_;
  PythonFiles python_;
  ParsingRules rules_;
  FileHash script_hash_;
  ScriptWatch script_watch_;
  Monitor monitor_;
  std::vector<Slot> slots_;
  std::vector<pid_t> inherited_children_;
};

}  // namespace sweep
