#pragma once

#include <map>

#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/login_node.h"

namespace sweep::test {

// A controller and its nodes, on a clock that jumps from one event to the next. Mailboxes are real files.
class SimulatedCluster : public slurm::LoginNode {
 public:
  struct Job {
    std::string name;
    remote::Mailbox mailbox;
    std::string state = "PENDING";
    Seconds ended_at = HUGE_VAL;
  };

  Seconds now() const override { return now_; }
  EventLoop::Handle after(Seconds delay, std::function<void()> callback) override;
  EventLoop::Handle run(const slurm::CommandLine& call,
                        std::function<void(const CommandResult&)> callback) override;

  Seconds next_event_at() const { return timers_.empty() ? HUGE_VAL : timers_.begin()->first; }
  void step();
  void pass(Seconds time);

  // As Slurm does when it ends a job. Its node falls silent.
  void end_job(int id, const std::string& state);

  Seconds queue_wait = 5;
  Seconds epoch_time = 30;
  int epochs = 10;
  std::size_t submit_limit = SIZE_MAX;
  bool is_down = false;
  bool loses_replies = false;                 // sbatch times out, though it has worked
  std::function<void()> on_call;              // for what starting a command costs
  std::map<int, Job> jobs;                    // forgotten five minutes after their end
  std::map<std::string, std::int64_t> calls;  // by command
  std::int64_t requests_taken = 0;
  std::size_t max_in_flight = 0;
  Seconds own_cpu_seconds = 0;

 private:
  void later(Seconds delay, std::function<void()> work);
  CommandResult answer(const std::vector<std::string>& words);
  CommandResult sbatch(const std::vector<std::string>& words);
  void run_epoch(int id, int epoch);

  Seconds now_ = 0;
  int last_id_ = 0;
  std::size_t in_flight_ = 0;
  std::multimap<Seconds, std::function<void()>> timers_;
};

}  // namespace sweep::test
