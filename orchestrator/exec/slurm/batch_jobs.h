#pragma once

#include <deque>
#include <map>
#include <set>

#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/exec/slurm/launcher.h"

namespace sweep::slurm {

// A job for each attempt: one `sbatch` at a time, and one `squeue` now and then for them all.
//
// Jobs are known by their names, so one whose id was never learnt is found all the same. Only ids that squeue
// has just shown under our names are cancelled, since Slurm uses ids again.
class BatchJobs : public Launcher {
 public:
  BatchJobs(LoginNode& node, const Commands& calls, Seconds poll, LauncherListener& listener)
      : node_(node), commands_(calls), poll_(poll), listener_(listener) {}

  void submit(const std::string& key) override;
  void cancel(const std::string& key) override;
  void close(std::function<void()> callback) override;

  // Looks for the job of an attempt that an earlier run began.
  void adopt(const std::string& key);
  void note_start(const std::string& key, const std::string& job);
  // Its attempt is over, and it ends by itself.
  void forget(const std::string& key) { jobs_.erase(key); }
  // Asks for the jobs' states sooner than usual.
  void hurry();
  // Leaves the jobs as they are, and does nothing more.
  void let_go();

 private:
  struct Job {
    std::string id;
    Seconds known_since = HUGE_VAL;  // a listing from before then says nothing of it
    bool has_started = false;
    bool is_adopted = false;
  };

  void find(const std::string& key);
  bool has_work_at_stake() const;
  void submit_next();
  void on_submission(const std::string& key, const CommandResult& result);
  void poll_within(Seconds interval);
  void poll();
  void on_listing(const CommandResult& result, const std::set<std::string>& cancelled_before);
  void check(const std::string& key, const std::vector<ListedJob>& listed);
  void check_reason(const ListedJob& job);
  bool deserves_a_word(const ListedJob& job) const;
  bool is_unwanted(const ListedJob& job) const;
  void after_poll(const std::optional<std::string>& trouble);
  Seconds usual_interval() const;

  LoginNode& node_;
  const Commands& commands_;
  Seconds poll_;
  LauncherListener& listener_;
  std::map<std::string, Job> jobs_;
  std::set<std::string> cancelled_;  // until a listing shows them gone
  std::set<std::string> reasons_told_;
  bool has_any_started_ = false;  // on this run's terms
  std::function<void()> on_closed_;

  std::deque<std::string> unsubmitted_;
  std::optional<std::string> being_submitted_;
  EventLoop::Handle submission_;  // the call, or the pause after it
  int failed_submissions_ = 0;
  int refusals_ = 0;
  bool has_any_been_accepted_ = false;

  EventLoop::Handle poll_timer_;
  EventLoop::Handle poll_call_;
  Seconds began_ = node_.now();
  Seconds polled_at_ = -HUGE_VAL;
  Seconds next_poll_at_ = HUGE_VAL;
  int failed_polls_ = 0;
  bool is_hurried_ = false;
  bool is_last_poll_ = false;
};

}  // namespace sweep::slurm
