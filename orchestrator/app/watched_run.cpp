#include "orchestrator/app/watched_run.h"

#include <unistd.h>

#include "orchestrator/analysis/live_doctor.h"
#include "orchestrator/app/final_merge.h"
#include "orchestrator/app/messages.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/warning_filter.h"
#include "orchestrator/exec/local/hook_notes.h"
#include "orchestrator/exec/local/local_attempt.h"
#include "orchestrator/exec/local/watched_command.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/scheduler/attempt.h"
#include "orchestrator/store/recorder.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

LiveDoctor doctor_with_earlier_runs(Database& database, const StoredSweep& sweep) {
  constexpr std::int64_t kMaxRuns = 20;  // the baseline comes from the first few
  LiveDoctor doctor;
  each_timeline(
      {database, sweep}, [&](const Timeline& timeline) { doctor.add_earlier(timeline); }, 0, kMaxRuns);
  return doctor;
}

Invocation prepare_invocation(const WatchedSweep& watched, const PythonFiles& python) {
  python.write();
  const fs::path folder = trial_folder(watched.claim.sweep.folder, watched.trial.number);
  make_folders(folder);
  Invocation invocation = InvocationBuilder(watched.sweep, python).build(watched.trial, folder, {});
  invocation.request.variables["SWEEP_NOTES"] = hook_notes_path(folder, 1);
  return invocation;
}

// Connects the command to the reading of its output, the store and the doctor. One run needs no scheduler.
class WatchedRun : AttemptListener {
 public:
  WatchedRun(EventLoop& loop, Database& database, const WatchedSweep& watched, const SignalRelay& signals)
      : loop_(loop),
        sweep_(watched.sweep),
        attempt_(watched.trial, sweep_.spec, nullptr),
        doctor_(doctor_with_earlier_runs(database, watched.claim.sweep)),
        python_{python_folder(watched.claim.sweep.folder)},
        invocation_(prepare_invocation(watched, python_)),
        command_(loop, signals, log_path(invocation_.folder, 1), sweep_.spec.limits.log_bytes,
                 {.on_record = [this](const guardian::Record& record) { on_record(record); },
                  .on_suspension =
                      [this](const std::function<void()>& stop_us) {
                        const auto between_transactions = recorder_.pause();
                        stop_us();
                      }}),
        recorder_(database, watched.claim.sweep, sweep_.spec,
                  {.post = [this](std::function<void()> callback) { loop_.post(std::move(callback)); },
                   .on_lock = [](bool) {},
                   .on_failure = [this](const std::string& message) { on_store_failure(message); }}),
        reading_(std::in_place,
                 LocalAttempt::Context{loop, *this, monitor_, profiler_, python_, script_changes_, sweep_,
                                       rules_, 0, ::getpid()},
                 watched.trial, invocation_) {}

  WatchOutcome run() {
    const Trial& trial = attempt_.trial();
    write(AttemptBegun{trial.key, trial.seed, trial.point, utc_timestamp()});
    recorder_.when_written([this] { start(); });
    loop_.run();
    return outcome_;
  }

 private:
  void start() {
    guardian::StartInfo start{.git_commit = GitHead(sweep_.spec.workdir).current(),
                              .script_hash = FileHash(sweep_.program.script).current()};
    start.started_at = monotonic_seconds();
    const Spawned spawned = command_.start(invocation_.request);
    outcome_.spawn_error = spawned.error;
    if (spawned.error != 0)
      return on_record(
          {guardian::Record::Kind::kEnded, 0, guardian::encode(guardian::EndInfo{.spawned = spawned})});
    start.pid = spawned.pid;
    on_record({guardian::Record::Kind::kStarted, 0, guardian::encode(start)});
  }

  void on_record(const guardian::Record& record) {
    if (record.kind != guardian::Record::Kind::kEnded) return reading_->on_record(record);
    has_ended_ = true;
    const Exit exit = reading_->finish(record);
    reading_.reset();
    on_exit(0, exit);
  }

  void on_launch(int, const Launch& launch) override { write(launch); }

  void on_epoch(int, const EpochReport& reported) override {
    EpochReport report = reported;
    if (!attempt_.accept(report)) return;
    // A script that goes on for long has taken Ctrl-C for something else, as a debugger does.
    if (!command_.was_interrupted()) uninterrupted_epoch_ = report.epoch;
    if (report.epoch > uninterrupted_epoch_ + 2) command_.forget_interruption();
    doctor_.on_epoch(attempt_.trial(), report);
    write(std::move(report));
  }

  void on_steps(int, const StepReport& reported) override {
    StepReport report = reported;
    if (attempt_.accept(report)) write(std::move(report));
  }

  void on_usage(int, const UsageReport& report) override {
    write(report);
    show(doctor_.on_usage(attempt_.trial(), report));
  }

  void on_window(int, const StepWindow& window) override {
    write(window);
    show(doctor_.on_window(attempt_.trial(), window));
  }

  void on_warning(int, const std::string& message) override {
    if (warnings_.admit(message)) command_.print("sweep: warning: " + printable(message));
  }

  void on_fault(const std::string& message) override { on_warning(0, message); }

  void on_store_failure(const std::string& message) {
    outcome_.is_stored = false;
    on_warning(0, message + ". The command goes on, but may no longer be recorded");
  }

  void on_exit(int, const Exit& exit) override {
    outcome_.exit = exit;
    command_.finish_line();
    // Scripts often catch Ctrl-C, and exit with status 0.
    const Verdict verdict =
        command_.was_interrupted() ? Verdict{.reason = Reason::kStopped} : attempt_.judge(exit, false);
    write(AttemptEnded{exit, verdict, verdict.attempt_state() == State::kFailed ? 1 : 0});
    recorder_.close([this] { loop_.quit(); });
  }

  // The summary has the findings that show only at the end.
  void show(const std::vector<Finding>& findings) {
    if (has_ended_) return;
    for (const Finding& finding : findings)
      command_.print(describe(finding, Terminal(STDERR_FILENO), "sweep: "));
  }

  void write(decltype(JournalEntry::event) event) {
    recorder_.write({attempt_.trial().number, 1, std::move(event)});
  }

  EventLoop& loop_;
  const LoadedSweep& sweep_;
  Attempt attempt_;
  LiveDoctor doctor_;
  PythonFiles python_;
  Invocation invocation_;
  WatchedCommand command_;
  Recorder recorder_;
  Monitor monitor_{loop_, {.machine_root = environment_variable("SWEEP_SENSOR_ROOT").value_or("/")}};
  Profiler profiler_;
  ScriptChangeDetector script_changes_{sweep_.program.script};
  ParsingRules rules_ = parsing_rules_of(sweep_.spec);
  std::optional<LocalAttempt> reading_;
  WarningFilter warnings_;
  WatchOutcome outcome_;
  std::int64_t uninterrupted_epoch_ = 0;
  bool has_ended_ = false;
};

}  // namespace

WatchOutcome run_watched(Database& database, const WatchedSweep& watched, const SignalRelay& signals) {
  FinalMerge merge(database);
  EventLoop loop;
  WatchOutcome outcome = WatchedRun(loop, database, watched, signals).run();
  if (const auto moved = merge.finish()) {
    warn(*moved);
    outcome.is_stored = false;
  }
  return outcome;
}

}  // namespace sweep
