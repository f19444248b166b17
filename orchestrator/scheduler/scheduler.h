#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/ports/executor.h"
#include "orchestrator/ports/journal.h"
#include "orchestrator/ports/observer.h"
#include "orchestrator/search/pruning_tracker.h"
#include "orchestrator/search/search.h"

namespace sweep {

class Clock {
 public:
  virtual ~Clock() = default;
  virtual std::string timestamp() = 0;

  // Dropping the handle cancels the call.
  [[nodiscard]] virtual std::shared_ptr<void> after(Seconds delay, std::function<void()> callback) = 0;
  // Runs a job where it holds nothing up, and then calls back. One at a time.
  virtual void aside(std::function<void()> job, std::function<void()> callback) = 0;
};

// Decides what runs next and what each exit means. All its I/O goes through the parts it is given.
//
// An attempt is in the journal before it starts, and so is the end of the one before it in that slot.
class Scheduler : public AttemptListener {
 public:
  // All must outlive the scheduler.
  struct Parts {
    const SweepSpec& spec;
    Executor& executor;
    Journal& journal;
    Clock& clock;
    Observer& observer;
  };

  Scheduler(const Parts& parts, const History& history);

  // `on_done` is called once, when nothing runs and nothing more will.
  void start(std::function<void()> on_done);

  // Nothing new starts, and running trials are stopped, or killed. They will run again on resume.
  void halt();
  void halt_at_once();

  const std::optional<std::string>& fault() const { return fault_; }
  int failures_in_a_row() const { return failures_in_a_row_; }
  bool has_too_many_failures() const;
  // Those that the cluster interrupted again and again, with no progress. They wait for the next run.
  const std::vector<std::int64_t>& trials_set_aside() const { return set_aside_; }

  static constexpr int kMostSetbacks = 5;

  void on_queued(int slot, const std::string& job) override;
  void on_found_finished(int slot) override { occupant(slot).is_spared = true; }
  void on_launch(int slot, const Launch& launch) override;
  void on_epoch(int slot, const EpochReport& report) override;
  void on_usage(int slot, const UsageReport& report) override;
  void on_exit(int slot, const Exit& exit) override;
  void on_warning(int slot, const std::string& message) override;
  void on_fault(const std::string& message) override;

 private:
  struct Occupant {
    Trial trial;
    std::set<std::string> metrics_seen;
    bool is_running = false;
    std::shared_ptr<void> doubt;
    std::optional<Verdict> pruning;
    bool went_on = false;  // past the epoch that it was pruned at
    bool is_spared = false;
  };

  struct Setbacks {
    std::int64_t furthest_epoch = 0;
    int since_then = 0;
  };

  Occupant& occupant(int slot) { return *slots_[static_cast<std::size_t>(slot)]; }
  bool may_start_trials() const { return !is_halted_ && !has_too_many_failures(); }
  std::optional<Trial> next_trial();
  void think();
  void prune(int slot, std::optional<Verdict> verdict);
  std::optional<PointScore> tell_result(const Trial& trial, const Verdict& verdict);
  void advance(std::function<void()> announce);
  void launch(int slot);
  void conclude(int slot, const Exit& exit, bool is_doubtful);
  void account(Trial& trial, Verdict& verdict);
  void take_setback(const Trial& trial);
  void write(const Trial& trial, decltype(JournalEntry::event) event);

  Parts parts_;
  std::vector<std::optional<Occupant>> slots_;
  int busy_slots_ = 0;
  std::deque<Trial> waiting_;
  std::map<std::int64_t, Setbacks> setbacks_;
  std::vector<std::int64_t> set_aside_;
  Search search_;
  std::optional<PruningTracker> pruning_tracker_;
  bool is_thinking_ = false;
  bool has_search_ended_ = false;
  bool has_succeeded_;
  int failures_in_a_row_ = 0;
  bool is_halted_ = false;
  std::optional<std::string> fault_;
  std::function<void()> on_done_;
};

}  // namespace sweep
