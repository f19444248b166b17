#include "orchestrator/app/run_loop.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <utility>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/final_merge.h"
#include "orchestrator/app/loop_services.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/signals.h"
#include "orchestrator/scheduler/scheduler.h"
#include "orchestrator/store/recorder.h"
#include "orchestrator/views/progress.h"
#include "orchestrator/views/ranking_warnings.h"

namespace sweep {
namespace {

// Returns when we are continued, or at once if no shell is there to continue us.
void suspend_this_process() {
  struct sigaction ours {};
  struct sigaction usual {};
  ::sigaction(SIGTSTP, &usual, &ours);
  std::raise(SIGTSTP);
  ::sigaction(SIGTSTP, &ours, nullptr);
}

// Connects the scheduler to the real executor, store, display and signals.
class RunLoop {
 public:
  RunLoop(EventLoop& loop, Database& database, const LoadedSweep& sweep, const Claim& claim,
          const SlotPlan& plan, const RunOptions& options, std::optional<FileCleaner>& cleaner)
      : loop_(loop),
        cleaner_(cleaner),
        grace_(sweep.spec.limits.grace),
        progress_(clock_, sweep.spec, claim.history, static_cast<int>(plan.slots.size()),
                  PreloadAdvice(options.preload_candidates), options.events),
        recorder_(
            database, claim.sweep, sweep.spec,
            {.post = [this](std::function<void()> callback) { loop_.post(std::move(callback)); },
             .on_lock = [this](bool is_locked) { on_lock(is_locked); },
             .on_failure = [this](const std::string& message) { end_and_detach(message); },
             .on_main_file_behind = [this] { on_main_file_behind(); },
             .on_results_lost = [this] { progress_.on_results_lost(); },
             .read_results = [this,
                              name = claim.sweep.name](Database& stored) { read_results(stored, name); },
             .on_assessed = [this](
                                std::int64_t trial,
                                const Assessment& assessment) { scheduler_.on_assessed(trial, assessment); },
             .on_point_added = [this](const RequestedPoint& point) { scheduler_.on_point_added(point); }}),
        executor_(make_executor(
            loop_, sweep, claim.sweep, plan,
            {.on_notice = [this](const std::string& message) { progress_.on_notice(printable(message)); },
             .on_stop_request = [this] { interrupt(SIGINT); },
             .on_unreachable = [this](const std::string& message) { end_and_detach(message); }})),
        scheduler_({sweep.spec, *executor_, recorder_, clock_, background_, progress_}, claim.history) {}

  // Signals are caught for as long as the handle lives.
  EventLoop::Handle catch_signals() {
    std::vector<int> signals = {SIGINT, SIGTERM, SIGTSTP};
    if (!is_signal_ignored(SIGHUP))
      signals.push_back(SIGHUP);  // under nohup, a closed terminal does not stop us
    return loop_.on_signals(signals,
                            [this](int signal) { signal == SIGTSTP ? suspend() : interrupt(signal); });
  }

  RunOutcome run(bool only_cancels_detached) {
    if (only_cancels_detached) interrupt(SIGINT);
    scheduler_.start([this] { close(); });
    loop_.run();
    const RetryPolicy& retries = scheduler_.retry_policy();
    RunOutcome outcome{
        .signal = first_signal_, .fault = scheduler_.fault(), .trials_set_aside = retries.trials_set_aside()};
    if (!outcome.fault) outcome.fault = retries.full_disk_fault();
    if (!outcome.fault) outcome.missing_figure = retries.missing_figure_fault();
    outcome.is_out_of_time = scheduler_.is_out_of_time();
    if (retries.has_too_many_failures()) outcome.failures_in_a_row = retries.failures_in_a_row();
    return outcome;
  }

 private:
  // The executor closes first, so that the run is not recorded as ended while its jobs are still being
  // cancelled.
  void close() {
    if (std::exchange(is_closing_, true)) return;
    executor_->close([this] { recorder_.close([this] { loop_.quit(); }); });
  }

  // A cluster's jobs are left running: their results can be collected later, or another run now owns them.
  void end_and_detach(const std::string& message) {
    const bool has_detached = !is_closing_ && executor_->detach();
    scheduler_.on_fault(message);
    if (has_detached) close();
  }

  // Only SIGINT escalates: a closing terminal or a service manager may send the others twice.
  void interrupt(int signal) {
    if (!first_signal_) {
      first_signal_ = signal;
      if (signal != SIGINT && !is_closing_ && !scheduler_.fault() && executor_->detach()) {
        scheduler_.halt();
        return close();
      }
      progress_.on_notice(
          fmt::format("Stopping: trials have {} to finish.{}", format_duration(grace_),
                      signal == SIGINT && ::isatty(STDERR_FILENO) != 0 ? " Ctrl-C again kills them." : ""));
      scheduler_.halt();
    } else if (signal == SIGINT && !std::exchange(has_killed_, true)) {
      progress_.on_notice(
          "Killing the trials. Ctrl-C once more leaves without waiting for them or for the database.");
      scheduler_.halt_and_kill();
    } else if (signal == SIGINT) {
      loop_.quit();
    }
  }

  void suspend() {
    executor_->suspend();
    {
      const auto between_transactions = recorder_.pause();
      suspend_this_process();
    }
    executor_->resume();
    progress_.on_continue();
  }

  void on_lock(bool is_locked) {
    progress_.on_notice(
        is_locked
            ? "Another program holds the database's write lock. Results wait in memory until it is released."
            : "The database is free again.");
  }

  void on_main_file_behind() {
    progress_.on_notice(
        "Another program keeps a read of the database open, so the latest results stay in the -wal file "
        "beside it. "
        "Until that ends, copy it only with `sweep backup FILE`.");
  }

  // Runs on the recorder's thread.
  void read_results(Database& database, const std::string& name) {
    const auto sweep = find_sweep(database, name);
    if (!sweep) return;
    if (cleaner_) cleaner_->update({database, *sweep});
    loop_.post([this, warnings = comparison_warnings(SweepReader(database, *sweep))] {
      for (const RankingWarning& warning : warnings) {
        if (!is_closing_ && warned_subjects_.insert(warning.subject).second)
          progress_.on_ranking_warning(warning.text);
      }
    });
  }

  EventLoop& loop_;
  std::optional<FileCleaner>& cleaner_;
  LoopClock clock_{loop_};
  Seconds grace_;
  Progress progress_;
  Recorder recorder_;
  std::unique_ptr<Executor> executor_;
  Scheduler scheduler_;
  ThreadRunner background_{loop_};  // after the scheduler, which its job uses
  std::optional<int> first_signal_;
  std::set<std::string> warned_subjects_;
  bool has_killed_ = false;
  bool is_closing_ = false;
};

}  // namespace

RunOutcome run_sweep(Database& database, const LoadedSweep& sweep, const Claim& claim, const SlotPlan& plan,
                     const RunOptions& options) {
  FinalMerge merge(database);
  EventLoop loop;
  EventLoop::Handle signals;  // outlives the run, so that a late signal cannot prevent the merge
  RunOutcome outcome;
  std::optional<FileCleaner> cleaner;
  if (sweep.spec.keep) cleaner.emplace(*sweep.spec.keep);
  {
    RunLoop run(loop, database, sweep, claim, plan, options, cleaner);
    signals = run.catch_signals();
    outcome = run.run(options.only_cancels_detached);
  }
  if (auto moved = merge.finish()) {
    outcome.fault = std::move(moved);
    outcome.has_moved = true;
  }
  if (cleaner) {
    if (!outcome.fault && !outcome.signal)
      database.snapshot([&] { cleaner->update({database, choose_sweep(database, claim.sweep.name)}); });
    outcome.removed = cleaner->finish();
  }
  return outcome;
}

}  // namespace sweep
