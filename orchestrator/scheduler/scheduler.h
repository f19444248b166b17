#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "orchestrator/ports/executor.h"
#include "orchestrator/ports/journal.h"
#include "orchestrator/ports/observer.h"
#include "orchestrator/scheduler/retry_policy.h"
#include "orchestrator/scheduler/slot_table.h"
#include "orchestrator/scheduler/time_budget.h"
#include "orchestrator/scheduler/trial_queue.h"

namespace sweep {

// Keeps the executor's slots filled, and passes each event on to the journal and the observer. It does no I/O
// itself, and is called only on the event loop's thread.
//
// An attempt is in the journal before it starts, and so is the end of the previous attempt in its slot.
class Scheduler : public AttemptListener {
 public:
  // All must outlive the scheduler.
  struct Dependencies {
    const SweepSpec& spec;
    Executor& executor;
    Journal& journal;
    Clock& clock;
    BackgroundRunner& background;
    Observer& observer;
  };

  Scheduler(const Dependencies& dependencies, const History& history);

  // `on_done` is called once, when nothing is running and nothing more will start.
  void start(std::function<void()> on_done);

  // Nothing new starts, and running attempts are stopped with a grace period, or killed without one.
  // Their trials run again on resume.
  void halt();
  void halt_and_kill();

  // The result of a trial whose `AttemptEnded` asked for it. Until then, the search takes the trial for
  // running.
  void on_assessed(std::int64_t number, const Assessment& assessment);
  // A point of `sweep add`. It is ignored if it is known, and once `on_done` has been called.
  void on_point_added(const RequestedPoint& point);

  bool is_out_of_time() const { return budget_ && budget_->is_spent(); }
  // The first fault that was reported, if any.
  const std::optional<std::string>& fault() const { return fault_; }
  const RetryPolicy& retry_policy() const { return retry_policy_; }

  void on_queued(int slot, const std::string& job) override;
  void on_found_finished(int slot) override;
  void on_launch(int slot, const Launch& launch) override;
  void on_epoch(int slot, const EpochReport& reported) override;
  void on_usage(int slot, const UsageReport& report) override;
  void on_steps(int slot, const StepReport& reported) override;
  void on_window(int slot, const StepWindow& window) override;
  void on_exit(int slot, const Exit& exit) override;
  void on_warning(int slot, const std::string& message) override;
  void on_fault(const std::string& message) override;

 private:
  struct EndedTrial {
    Trial trial;
    Exit exit;
    Verdict verdict;
    TrialResult result;
  };

  Trial& trial_in(int slot) { return slots_.at(slot).attempt.trial(); }
  int add_attempt(Trial trial);
  void fill_slots(std::function<void()> after_written);
  void launch(int slot);
  void mark_running(int slot);
  void finish_attempt(int slot, const Exit& exit);
  std::vector<std::string> tell_pruner(const Trial& trial, State state);
  void on_budget_tick(Seconds seconds);
  bool is_idle() const { return !queue_.is_sampling() && slots_.is_empty(); }
  void write(const Trial& trial, decltype(JournalEntry::event) event);

  const SweepSpec& spec_;
  Executor& executor_;
  Journal& journal_;
  Clock& clock_;
  Observer& observer_;

  std::optional<PruningTracker> pruning_;
  TrialQueue queue_;
  SlotTable slots_;
  RetryPolicy retry_policy_;
  std::optional<TimeBudget> budget_;
  std::map<std::int64_t, EndedTrial> unassessed_;  // by number

  bool has_search_ended_ = false;
  bool has_told_of_target_ = false;
  std::int64_t fills_ = 0;  // numbers the calls of `fill_slots`, since only the latest may end the run
  bool is_halted_ = false;
  std::optional<std::string> fault_;
  std::function<void()> on_done_;
};

}  // namespace sweep
