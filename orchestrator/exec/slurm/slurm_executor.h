#pragma once

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/remote/event_relay.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/batch_jobs.h"
#include "orchestrator/exec/slurm/job_steps.h"
#include "orchestrator/exec/slurm/stop_request.h"
#include "orchestrator/ports/executor.h"

namespace sweep::slurm {

// Runs each attempt under an agent on a compute node, and polls its mailbox for events. The job's state in
// Slurm is needed only for an attempt that did not end by itself.
class SlurmExecutor : public Executor, LauncherListener {
 public:
  struct Setup {
    fs::path sweep_folder;
    std::string created_at;  // of the sweep
    int slots = 1;
    StepSize step_size;
    std::function<void(const std::string&)> on_notice;
    std::function<void()> on_stop_request;
  };

  // `sweep` must outlive the executor. Throws EnvironmentError.
  SlurmExecutor(std::shared_ptr<LoginNode> node, const LoadedSweep& sweep, Setup setup);

  int slots() const override { return setup_.slots; }
  void start(int slot, const Trial& trial, AttemptListener& listener) override;
  void adopt(int slot, const Trial& trial, AttemptListener& listener) override;
  void stop(int slot) override;
  void kill(int slot) override;
  bool attempts_outlive_run() const override { return true; }
  bool detach() override;
  void close(const std::function<void()>& callback) override;

 private:
  struct RemoteAttempt {
    std::string key;
    remote::Mailbox mailbox;
    remote::EventRelay events;
    Launcher* launcher = nullptr;
    std::string job;
    bool is_adopted = false;
    bool is_stopping = false;
    bool is_revoked = false;           // we withdrew the request before an agent took it
    std::optional<std::string> fault;  // why it could not be submitted
    std::optional<JobEnd> job_end;
    Seconds deadline = HUGE_VAL;  // when to stop waiting for the exit event or `job_end`
  };

  void on_job(const std::string& key, const std::string& job) override;
  void on_job_end(const std::string& key, const JobEnd& end) override;
  void on_no_job(const std::string& key) override;
  void on_refusal(const std::string& message) override;
  void on_notice(const std::string& message) override { setup_.on_notice(message); }

  RemoteAttempt& follow(int slot, const Trial& trial, AttemptListener& listener);
  void submit(RemoteAttempt& attempt);
  void ask_to_end(int slot, remote::ControlCommand command, Seconds timeout);
  void tick();
  void poll_mailbox(int slot);
  void forward_event(int slot, RemoteAttempt& attempt, const remote::Event& event);
  std::optional<Exit> exit_if_over(RemoteAttempt& attempt);
  Exit exit_without_start(const RemoteAttempt& attempt);

  std::shared_ptr<LoginNode> node_;
  const SweepSpec& spec_;
  Setup setup_;
  SweepSource source_;
  Commands commands_;
  BatchJobs batch_;
  std::optional<JobSteps> steps_;
  StopRequest stop_request_;
  ScriptChangeDetector script_;
  AttemptListener* fault_listener_ = nullptr;
  std::map<int, RemoteAttempt> attempts_;  // by slot
  std::map<std::string, int> slot_of_;
  // The mailboxes of ended attempts, by slot. Each is kept until the slot's next start, by which time the
  // attempt's end is in the journal.
  std::map<int, remote::Mailbox> finished_;
  int next_to_poll_ = 0;
  int ticks_ = 0;
  int failed_starts_ = 0;
  bool has_any_launched_ = false;
  bool is_detached_ = false;
  EventLoop::Handle timer_;
};

}  // namespace sweep::slurm
