#include "orchestrator/app/run_loop.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/slurm/slurm_executor.h"
#include "orchestrator/scheduler/scheduler.h"
#include "orchestrator/store/recorder.h"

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

LocalExecutor::Setup executor_setup(const Claim& claim, const SlotPlan& plan) {
  LocalExecutor::Setup setup{claim.sweep.folder, plan.slots};
  for (Variables& slot : setup.slots) slot[kRunTokenVariable] = claim.sweep.run.token;
  return setup;
}

class Run : public Clock {
 public:
  Run(EventLoop& loop, Database& database, const LoadedSweep& sweep, const Claim& claim, const SlotPlan& plan,
      Observer& observer)
      : loop_(loop),
        observer_(observer),
        grace_(sweep.spec.limits.grace),
        recorder_(database, claim.sweep, loop,
                  {.on_lock = [this](bool is_locked) { on_lock(is_locked); },
                   .on_failure = [this](const std::string& message) { on_store_failure(message); }}),
        executor_(make_executor(sweep, claim, plan)),
        scheduler_({sweep.spec, *executor_, recorder_, *this, observer}, claim.history) {}

  RunOutcome run(RunPurpose purpose) {
    std::vector<int> signals = {SIGINT, SIGTERM, SIGTSTP};
    if (!is_ignored(SIGHUP)) signals.push_back(SIGHUP);  // nohup means what it says
    const auto watch =
        loop_.on_signals(signals, [this](int signal) { signal == SIGTSTP ? suspend() : interrupt(signal); });
    if (purpose == RunPurpose::kStop) interrupt(SIGINT);
    scheduler_.start([this] { close(); });
    loop_.run();
    RunOutcome outcome{.signal = first_signal_,
                       .fault = scheduler_.fault(),
                       .trials_set_aside = scheduler_.trials_set_aside()};
    if (scheduler_.has_too_many_failures()) outcome.failures_in_a_row = scheduler_.failures_in_a_row();
    return outcome;
  }

  std::string timestamp() override { return utc_timestamp(); }
  std::shared_ptr<void> after(Seconds delay, std::function<void()> callback) override {
    return loop_.after(delay, std::move(callback));
  }

  void aside(std::function<void()> job, std::function<void()> callback) override {
    thought_ = std::async(std::launch::async, [this, job = std::move(job), callback = std::move(callback)] {
      try {
        job();
        loop_.post(callback);
      } catch (...) {
        loop_.post([error = std::current_exception()] { std::rethrow_exception(error); });
      }
    });
  }

 private:
  std::unique_ptr<Executor> make_executor(const LoadedSweep& sweep, const Claim& claim,
                                          const SlotPlan& plan) {
    if (!sweep.spec.slurm) return std::make_unique<LocalExecutor>(loop_, sweep, executor_setup(claim, plan));
    return std::make_unique<slurm::SlurmExecutor>(
        *login_node_, sweep,
        slurm::SlurmExecutor::Setup{
            .sweep_folder = claim.sweep.folder,
            .birth = claim.sweep.created_at,
            .slots = static_cast<int>(plan.slots.size()),
            .on_notice = [this](const std::string& message) { observer_.on_notice(printable(message)); },
            .on_stop_request = [this] { interrupt(SIGINT); }});
  }

  // The executor comes first, so that the run has not ended while its jobs are still being cancelled.
  void close() {
    if (std::exchange(is_closing_, true)) return;
    executor_->close([this] { recorder_.close([this] { loop_.quit(); }); });
  }

  // Jobs go on, since their results can be collected later, or already belong to another run.
  void on_store_failure(const std::string& message) {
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
      observer_.on_notice(
          fmt::format("Stopping: trials have {} to finish.{}", format_duration(grace_),
                      signal == SIGINT && ::isatty(STDERR_FILENO) != 0 ? " Ctrl-C again kills them." : ""));
      scheduler_.halt();
    } else if (signal == SIGINT && !std::exchange(has_killed_, true)) {
      observer_.on_notice(
          "Killing the trials. Ctrl-C once more leaves without waiting for them or for the database.");
      scheduler_.halt_at_once();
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
    observer_.on_continue();
  }

  void on_lock(bool is_locked) {
    observer_.on_notice(
        is_locked
            ? "Another program holds the database's write lock. Results wait in memory until it lets go."
            : "The database is free again.");
  }

  EventLoop& loop_;
  Observer& observer_;
  Seconds grace_;
  Recorder recorder_;
  std::unique_ptr<slurm::LoginNode> login_node_ = slurm::this_login_node(loop_);
  std::unique_ptr<Executor> executor_;
  Scheduler scheduler_;
  std::future<void> thought_;  // waited for before the scheduler goes
  std::optional<int> first_signal_;
  bool has_killed_ = false;
  bool is_closing_ = false;
};

}  // namespace

RunOutcome run_sweep(EventLoop& loop, Database& database, const LoadedSweep& sweep, const Claim& claim,
                     const SlotPlan& plan, Observer& observer, RunPurpose purpose) {
  return Run(loop, database, sweep, claim, plan, observer).run(purpose);
}

}  // namespace sweep
