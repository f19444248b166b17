#include "orchestrator/app/solo_run.h"

#include <fmt/format.h>

#include <csignal>
#include <utility>

#include "orchestrator/app/messages.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/scheduler/verdict.h"
#include "orchestrator/store/scratch_trial.h"

namespace sweep {
namespace {

class SoloRunner : AttemptListener {
 public:
  SoloRunner(const LoadedSweep& sweep, const Trial& trial, SoloLimit limit, const ProgressAnswer& answer)
      : trial_(trial),
        limit_(limit),
        answer_(answer),
        executor_(loop_, sweep, {folder_.path(), {plan_local_slots(sweep.spec).slots.front()}}) {}

  SoloResult run() {
    const auto watch = loop_.on_signals({SIGINT, SIGTERM, SIGHUP}, [this](int signal) {
      std::exchange(result_.signal, signal) ? executor_.kill(0) : executor_.stop(0);
    });
    executor_.start(0, trial_, *this);
    loop_.run();
    if (fault_) throw EnvironmentError(*fault_);
    result_.timeline = epochs_.finish_as_timeline();
    result_.timeline.trial = trial_.number;
    result_.timeline.point = trial_.point;
    if (limit_.is_by_step) result_.timeline = timeline_by_step(result_.timeline).value_or(Timeline());
    return std::move(result_);
  }

 private:
  void on_launch(int, const Launch&) override {}
  void on_warning(int, const std::string&) override {}
  void on_fault(const std::string& message) override {
    fault_ = message;
    executor_.stop(0);
  }

  void on_epoch(int, const EpochReport& report) override {
    if (limit_.is_by_step) return;
    // Only the next epoch's report shows that all of this one's lines have come.
    if (report.epoch > limit_.last) return executor_.stop(0);
    epochs_.add(report);
    advance_to(report.epoch);
  }

  void on_steps(int, const StepReport& report) override {
    if (limit_.is_by_step) advance_to(report.figures.back().step);
  }

  void advance_to(std::int64_t reached) {
    constexpr Seconds kProgressInterval = 5;
    result_.reached = std::max(result_.reached, reached);
    if (monotonic_seconds() < said_at_ + kProgressInterval) return;
    said_at_ = monotonic_seconds();
    say(fmt::format("  at {} {}", limit_.is_by_step ? "step" : "epoch", result_.reached));
  }

  void on_progress_asked(int, int pid) override {
    if (!answer_ || !answer_(pid, result_.reached)) executor_.stop(0);
  }

  void on_window(int, const StepWindow& window) override {
    if (!limit_.is_by_step) return;
    if (window.usage.first_epoch > limit_.last) executor_.stop(0);
    epochs_.add(window);
  }

  void on_usage(int, const UsageReport& report) override { epochs_.add(report); }

  void on_exit(int, const Exit& exit) override {
    const Verdict verdict = judge_exit(exit, trial_, std::nullopt, {});
    if (verdict.attempt_state() == State::kFailed) result_.failure = verdict.detail + "\n" + exit.error_tail;
    loop_.quit();
  }

  const Trial& trial_;
  SoloLimit limit_;
  const ProgressAnswer& answer_;
  ScratchFolder folder_;
  EventLoop loop_;
  LocalExecutor executor_;
  ScratchTrial epochs_{this_host()};
  Seconds said_at_ = monotonic_seconds();
  SoloResult result_;
  std::optional<std::string> fault_;
};

}  // namespace

SoloResult run_solo(const LoadedSweep& sweep, const Trial& trial, SoloLimit limit,
                    const ProgressAnswer& answer) {
  std::signal(SIGPIPE, SIG_IGN);
  return SoloRunner(sweep, trial, limit, answer).run();
}

}  // namespace sweep
