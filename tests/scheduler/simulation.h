#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "orchestrator/scheduler/scheduler.h"

namespace sweep::test {

// A scheduler with a simulated executor, journal and clock, which act only when a test tells them to.
// It throws std::logic_error when the scheduler breaks one of its invariants.
class Simulation : Executor, Journal, Clock, BackgroundRunner, Observer {
 public:
  struct Stored {
    Trial trial;
    State state = State::kRunning;
    std::vector<Verdict> verdicts;
  };
  using Store = std::map<std::int64_t, Stored>;

  // Goes on from `store`, which receives what is committed.
  Simulation(const SweepSpec& spec, Store& store);

  Scheduler& scheduler() { return scheduler_; }
  bool is_done() const { return is_done_; }
  std::vector<int> busy_slots() const;
  const Trial& trial_in(int slot) const { return running_.at(slot).trial; }
  bool was_asked_to_stop(int slot) const { return running_.at(slot).is_stopping; }

  // Each returns whether there was anything to do.
  bool commit();
  bool let_time_pass();

  void halt();
  void report(int slot, std::int64_t epoch, double loss);
  void end(int slot, const Exit& exit);

 private:
  struct Running {
    Trial trial;
    bool is_stopping = false;
  };

  int slots() const override { return spec_.jobs; }
  void start(int slot, const Trial& trial, AttemptListener&) override;
  void stop(int slot) override { running_.at(slot).is_stopping = true; }
  void kill(int slot) override { stop(slot); }

  void write(JournalEntry entry) override { uncommitted_.push_back(std::move(entry)); }
  void when_written(std::function<void()> callback) override { waiting_.push_back(std::move(callback)); }

  std::string timestamp() override { return ""; }
  std::shared_ptr<void> after(Seconds, std::function<void()> callback) override;

  void run_in_background(std::function<void()> job, std::function<void()> callback) override;

  void on_point_score(const PointScore&) override {}
  void on_begin(const Trial&, bool) override {}
  void on_launch(const Trial&, const Launch&) override {}
  void on_epoch(const Trial&, const EpochReport&) override {}
  void on_usage(const Trial&, const UsageReport&) override {}
  void on_end(const Trial& trial, const Exit&, const Verdict&) override;
  void on_trial_warning(const Trial&, const std::string&) override {}
  void on_notice(const std::string&) override {}
  void on_continue() override {}

  void apply(const JournalEntry& entry);

  const SweepSpec& spec_;
  Store& store_;
  History history_;
  std::map<int, Running> running_;
  std::vector<JournalEntry> uncommitted_;
  std::vector<std::function<void()>> waiting_;
  std::deque<std::weak_ptr<std::function<void()>>> timers_;
  bool is_halted_ = false;
  bool is_done_ = false;
  Scheduler scheduler_;
};

}  // namespace sweep::test
