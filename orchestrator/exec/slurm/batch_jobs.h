#pragma once

#include <map>
#include <set>

#include "orchestrator/exec/slurm/job_submitter.h"
#include "orchestrator/exec/slurm/launcher.h"
#include "orchestrator/exec/slurm/queue_poller.h"

namespace sweep::slurm {

// Gives each attempt a batch job of its own, and keeps track of what becomes of it.
//
// Jobs are identified by name, so one is found even if sbatch never returned its id. Slurm reuses ids, so we
// cancel only those that squeue has just listed under our names.
class BatchJobs : public Launcher {
 public:
  BatchJobs(LoginNode& node, const Commands& commands, Seconds poll_interval, LauncherListener& listener);

  void submit(const std::string& key) override;
  void cancel(const std::string& key) override;
  void close(std::function<void()> callback) override;

  // Looks for the job of an attempt that an earlier run began.
  void adopt(const std::string& key);
  // The job's agent has reported its launch.
  void note_start(const std::string& key, const std::string& job);
  // The attempt is over, and its job will end by itself.
  void forget(const std::string& key) { jobs_.erase(key); }
  // Asks for the jobs' states sooner than usual.
  void poll_soon();
  // Leaves the jobs as they are, and does nothing more.
  void detach();

 private:
  struct Job {
    std::string id;                  // empty until it is known
    Seconds known_since = HUGE_VAL;  // a poll that began earlier may have missed the job
    bool has_started = false;
    bool is_adopted = false;
  };

  void on_submission(const std::string& key, const Submission& submission, const CommandResult& result);
  void on_failed_submission(const std::string& key, Submission::Outcome outcome, const std::string& error);
  void search_for(const std::string& key);
  bool may_have_running_jobs() const;

  void on_poll_begin();
  std::vector<std::string> on_listing(std::vector<ListedJob> listing);
  void on_poll_end(const std::optional<std::string>& error);
  void update(const std::string& key, const std::vector<ListedJob>& listed);
  void explain_wait(const ListedJob& job);
  bool is_wait_worth_reporting(const ListedJob& job) const;
  bool is_unwanted(const ListedJob& job) const;
  void continue_closing();

  LoginNode& node_;
  const Commands& commands_;
  LauncherListener& listener_;
  JobSubmitter submitter_;
  QueuePoller poller_;

  std::map<std::string, Job> jobs_;  // by key
  std::set<std::string> to_cancel_;
  // The keys in `to_cancel_` when the current poll began. Empty if sbatch was running then, since the poll
  // may miss its job.
  std::set<std::string> being_cancelled_;
  bool needs_poll_ = false;
  bool is_last_poll_ = false;
  bool is_unreachable_ = false;
  std::function<void()> on_closed_;
  EventLoop::Handle closing_timer_;

  std::set<std::string> reported_reasons_;
  int refusals_in_a_row_ = 0;
  bool has_any_been_accepted_ = false;
  bool has_any_been_adopted_ = false;
  // Whether a job submitted by this run has started, which proves that Slurm can meet the request.
  bool has_any_started_ = false;
};

}  // namespace sweep::slurm
