#pragma once

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/batch_jobs.h"
#include "orchestrator/exec/slurm/job_steps.h"
#include "orchestrator/ports/executor.h"

namespace sweep::slurm {

// Runs each attempt under an agent on some node, and passes on what its mailbox says. Slurm's word is needed
// only for an attempt that did not end by itself.
class SlurmExecutor : public Executor, LauncherListener {
 public:
  struct Setup {
    fs::path sweep_folder;
    std::string birth;  // when the sweep was created
    int slots = 1;
    std::function<void(const std::string&)> on_notice;
    std::function<void()> on_stop_request;
  };

  // `node` and `sweep` must outlive the executor. Throws EnvironmentError.
  SlurmExecutor(LoginNode& node, const LoadedSweep& sweep, Setup setup);

  int slots() const override { return setup_.slots; }
  void start(int slot, const Trial& trial, AttemptListener& listener) override;
  void adopt(int slot, const Trial& trial, AttemptListener& listener) override;
  void stop(int slot) override;
  void kill(int slot) override;
  bool detach() override;
  void close(const std::function<void()>& callback) override;

 private:
  struct Followed {
    std::string key;
    Mailbox mailbox;
    AttemptListener* listener = nullptr;
    Launcher* launcher = nullptr;
    std::string job;
    bool is_adopted = false;
    bool has_launched = false;
    bool is_stopping = false;
    bool is_revoked = false;
    std::optional<std::string> fault;  // it could not be submitted
    std::optional<Ending> ending;
    std::optional<JobEnd> job_end;
    Seconds deadline = HUGE_VAL;  // for whatever is awaited
    std::int64_t epoch = 0;
    Seconds epoch_seconds = 0;
    Seconds earlier_seconds = 0;
  };

  void on_job(const std::string& key, const std::string& job) override;
  void on_job_end(const std::string& key, const JobEnd& end) override;
  void on_no_job(const std::string& key) override;
  void on_refusal(const std::string& message) override;
  void on_notice(const std::string& message) override { setup_.on_notice(message); }

  Followed& follow(int slot, const Trial& trial, AttemptListener& listener);
  void submit(Followed& attempt);
  void ask_to_end(int slot, Mailbox::ControlCommand wish, Seconds patience);
  void tick();
  void visit(int slot);
  void pass_on(int slot, Followed& attempt, const Event& event);
  std::optional<Exit> exit_if_over(Followed& attempt);
  Exit exit_without_start(const Followed& attempt);

  LoginNode& node_;
  const SweepSpec& spec_;
  Setup setup_;
  SweepSource source_;
  Commands commands_;
  BatchJobs batch_;
  std::optional<JobSteps> steps_;
  StopRequest stop_request_;
  ScriptWatch script_;
  AttemptListener* fault_listener_ = nullptr;
  std::map<int, Followed> attempts_;  // by slot
  std::map<std::string, int> slot_of_;
  std::map<int, Mailbox> spent_;  // kept until the slot's next start, by when its end is recorded
  int next_to_visit_ = 0;
  int ticks_ = 0;
  int false_starts_ = 0;
  bool has_any_launched_ = false;
  bool is_detached_ = false;
  EventLoop::Handle timer_;
};

}  // namespace sweep::slurm
