#include "orchestrator/app/first_reports.h"

#include <csignal>
#include <utility>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/messages.h"
#include "orchestrator/base/error.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/scheduler/verdict.h"

namespace sweep {
namespace {

constexpr Seconds kWaitForRestOfEpoch = 0.2;  // its figures may come on several lines
constexpr Seconds kWaitBeforeKill = 2;
constexpr Seconds kMaxWaitAfterFirstStep = 120;
// Before this step, training may not have changed the model yet.
constexpr std::int64_t kFirstTellingStep = 10;
constexpr std::size_t kMaxValues = 10'000;

class FirstReportsRunner : AttemptListener {
 public:
  FirstReportsRunner(const LoadedSweep& sweep, const std::vector<Trial>& trials, const fs::path& folder,
                     Seconds timeout, const std::function<void(const Trial&)>& on_start)
      : objective_(sweep.spec.objective && !is_measured(sweep.spec.objective->name)
                       ? reported_metric_of(sweep.spec.objective->name)
                       : ""),
        folder_(folder),
        timeout_(timeout),
        on_start_(on_start),
        executor_(make_executor(loop_, sweep, {.created_at = utc_timestamp(), .folder = folder},
                                plan_run_slots(sweep.spec), {.on_notice = say, .on_stop_request = [] {}})) {
    for (const Trial& trial : trials) outcome_.trials.push_back({trial});
  }

  FirstReportsOutcome run() {
    const auto watch = loop_.on_signals({SIGINT, SIGTERM, SIGHUP}, [this](int signal) {
      outcome_.signal = signal;
      stop_all();
    });
    for (int slot = 0; slot < executor_->slots(); ++slot) start_next(slot);
    loop_.run();
    if (fault_) throw EnvironmentError(*fault_);
    return std::move(outcome_);
  }

 private:
  struct Running {
    FirstReports* reports = nullptr;
    Seconds stop_at = INFINITY;
    EventLoop::Handle timer;
    bool is_stopping = false;
    std::optional<StepFigure> first_step;
  };

  void start_next(int slot) {
    if (started_ == outcome_.trials.size() || outcome_.signal || fault_) {
      if (running_.empty() && !std::exchange(is_closing_, true)) executor_->close([this] { loop_.quit(); });
      return;
    }
    FirstReports& reports = outcome_.trials[started_++];
    running_[slot].reports = &reports;
    on_start_(reports.trial);
    executor_->start(slot, reports.trial, *this);
  }

  void stop_within(int slot, Seconds delay) {
    Running& running = running_.at(slot);
    if (running.is_stopping || monotonic_seconds() + delay >= running.stop_at) return;
    running.stop_at = monotonic_seconds() + delay;
    running.timer = loop_.after(delay, [this, slot, &running] {
      running.is_stopping = true;
      executor_->stop(slot);
      running.timer = loop_.after(kWaitBeforeKill, [this, slot] { executor_->kill(slot); });
    });
  }

  void stop_all() {
    for (const auto& [slot, running] : running_) stop_within(slot, 0);
  }

  static void note(FirstReports& reports, const Metric& metric, std::int64_t place) {
    set_metric(reports.metrics, metric);
    if (reports.values.size() < kMaxValues) reports.values[{metric.name, place}] = metric.value;
  }

  void on_launch(int slot, const Launch& launch) override {
    running_.at(slot).reports->command = launch.command;
    stop_within(slot, timeout_);
  }

  void on_epoch(int slot, const EpochReport& report) override {
    FirstReports& reports = *running_.at(slot).reports;
    reports.trial.epochs = std::max(reports.trial.epochs, report.epoch);
    reports.has_folds |= report.starts_fold;
    if (report.seconds > 0) reports.epoch_seconds = report.seconds;
    for (const Metric& metric : report.metrics) {
      // What a stopped trial leaves of an unfinished epoch does not compare.
      running_.at(slot).is_stopping ? set_metric(reports.metrics, metric)
                                    : note(reports, metric, report.epoch);
      if (objective_.empty() || metric.name == objective_) stop_within(slot, kWaitForRestOfEpoch);
    }
    if (report.epoch >= 2) stop_within(slot, kWaitForRestOfEpoch);
  }

  void on_steps(int slot, const StepReport& report) override {
    Running& running = running_.at(slot);
    stop_within(slot, kMaxWaitAfterFirstStep);
    for (const StepFigure& figure : report.figures) {
      note(*running.reports, figure.metric, -1 - figure.step);
      if (!objective_.empty() && figure.metric.name != objective_) continue;
      if (!running.first_step) running.first_step = figure;
      const std::int64_t steps = figure.step - running.first_step->step;
      if (steps > 0)
        running.reports->step_seconds =
            (figure.seconds - running.first_step->seconds) / static_cast<double>(steps);
      if (steps > 0 || figure.step >= kFirstTellingStep) stop_within(slot, kWaitForRestOfEpoch);
    }
  }

  void on_usage(int, const UsageReport&) override {}
  void on_warning(int slot, const std::string& message) override {
    running_.at(slot).reports->warnings.push_back(message);
  }

  void on_fault(const std::string& message) override {
    fault_ = message;
    stop_all();
  }

  void on_exit(int slot, const Exit& exit) override {
    FirstReports& reports = *running_.extract(slot).mapped().reports;
    reports.exit = exit;
    const Verdict verdict = judge_exit(exit, reports.trial, std::nullopt, {});
    reports.has_completed = verdict.attempt_state() == State::kCompleted;
    if (!reports.has_completed && verdict.reason != Reason::kStopped) reports.failure = verdict.detail;
    reports.log = try_read_file(log_path(trial_folder(folder_, reports.trial.number), 1)).value_or("");
    loop_.post([this, slot] { start_next(slot); });
  }

  std::string objective_;
  fs::path folder_;
  Seconds timeout_;
  const std::function<void(const Trial&)>& on_start_;
  EventLoop loop_;
  std::unique_ptr<Executor> executor_;
  FirstReportsOutcome outcome_;
  std::size_t started_ = 0;
  bool is_closing_ = false;
  std::map<int, Running> running_;
  std::optional<std::string> fault_;
};

}  // namespace

FirstReportsOutcome run_to_first_reports(const LoadedSweep& sweep, const std::vector<Trial>& trials,
                                         const fs::path& folder, Seconds timeout,
                                         const std::function<void(const Trial&)>& on_start) {
  return FirstReportsRunner(sweep, trials, folder, timeout, on_start).run();
}

}  // namespace sweep
