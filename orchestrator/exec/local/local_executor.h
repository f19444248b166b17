#pragma once

#include <memory>
#include <vector>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/guardian_link.h"
#include "orchestrator/exec/local/local_attempt.h"
#include "orchestrator/ports/executor.h"

namespace sweep {

// Runs each attempt as a new process on this machine, under its slot's guardian.
class LocalExecutor : public Executor {
 public:
  struct Setup {
    fs::path sweep_folder;         // absolute
    std::vector<Variables> slots;  // the variables that each slot's attempts get
  };

  // `loop` and `sweep` must outlive the executor.
  LocalExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup);

  int slots() const override { return static_cast<int>(slots_.size()); }
  void start(int slot, const Trial& trial, AttemptListener& listener) override;
  void stop(int slot) override { control(at(slot), guardian::Control::kStop); }
  void kill(int slot) override { control(at(slot), guardian::Control::kKill); }

  void suspend() override;
  void resume() override;

  // For a stop signal, SIGUSR1 or SIGUSR2 that a cluster has sent to this process. The attempt gets it once,
  // whether or not the cluster signals every process. A stop signal also begins the grace period.
  void relay_signal(int slot, int signal);

 private:
  struct Slot {
    std::unique_ptr<GuardianLink> guardian;
    std::unique_ptr<LocalAttempt> attempt;
    AttemptListener* listener = nullptr;
  };

  Slot& at(int slot) { return slots_[static_cast<std::size_t>(slot)]; }
  static void control(const Slot& slot, guardian::Control control);
  void launch(int slot, const Trial& trial);
  void start_guardian(int slot, const Invocation& first);
  void on_record(int slot, const guardian::Record& record);
  void on_guardian_death(int slot);

  EventLoop& loop_;
  const LoadedSweep& sweep_;
  Setup setup_;
  PythonFiles python_;
  bool has_written_python_ = false;
  InvocationBuilder invocations_;
  ParsingRules rules_;
  ScriptChangeDetector script_changes_;
  Monitor monitor_;
  Profiler profiler_;
  std::vector<Slot> slots_;
  std::vector<pid_t> inherited_children_;
};

}  // namespace sweep
