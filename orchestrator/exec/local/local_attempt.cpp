#include "orchestrator/exec/local/local_attempt.h"

#include <csignal>

#include "orchestrator/exec/local/exit_diagnosis.h"
#include "orchestrator/exec/local/hook_notes.h"
#include "orchestrator/ingest/captured_call.h"

namespace sweep {
namespace {

constexpr Seconds kFileInterval = 0.1;

Resources totals_of(const guardian::EndInfo& end, Seconds seconds) {
  Resources totals;
  totals[Sensor::kMeasuredSeconds] = seconds;
  totals[Sensor::kCpu] = end.cpu_seconds;
  totals[Sensor::kResident] = static_cast<double>(end.peak_bytes);
  totals[Sensor::kMinorFaults] = static_cast<double>(end.minor_faults);
  totals[Sensor::kMajorFaults] = static_cast<double>(end.major_faults);
  totals[Sensor::kRead] = static_cast<double>(end.read_bytes);
  totals[Sensor::kWritten] = static_cast<double>(end.written_bytes);
  return totals;
}

}  // namespace

LocalAttempt::LocalAttempt(const Context& context, const Trial& trial, Invocation invocation)
    : context_(context),
      invocation_(std::move(invocation)),
      collector_(
          trial, context.rules,
          {.on_epoch = [this](const EpochReport& report) { on_epoch(report); },
           .on_warning =
               [this](const std::string& message) { context_.listener.on_warning(context_.slot, message); },
           .on_steps =
               [this](const StepReport& report) { context_.listener.on_steps(context_.slot, report); },
           .on_window = [this](const StepWindow& window) { on_window(window); }}),
      output_reader_(trial, context.rules, collector_) {
  if (!invocation_.metric_files.empty())
    files_.emplace(invocation_.metric_files, collector_,
                   MetricFiles::EarlierAttempts{invocation_.folder, trial.epochs});
}

void LocalAttempt::on_record(const guardian::Record& record) {
  using enum guardian::Record::Kind;
  switch (record.kind) {
    case kStarted:
      return on_started(guardian::decode_start(record.data));
    case kOutput:
    case kErrors:
      return on_output(record);
    case kCaptured:
      return on_captured(record);
    case kSuspended:
      if (files_) files_->note_suspension();
      return collector_.tracker().clock().note_suspension();
    case kWarning:
      return context_.listener.on_warning(context_.slot, std::string(record.data));
    case kFault:
      return context_.listener.on_fault(std::string(record.data));
    case kEnded:
      return;
  }
}

void LocalAttempt::on_started(const guardian::StartInfo& start) {
  const SpawnRequest& request = invocation_.request;
  const Launch launch{.pid = start.pid,
                      .command = request.arguments,
                      .cwd = request.cwd,
                      .git_commit = start.git_commit,
                      .script_hash = start.script_hash,
                      .gpus = effective_variable(request.variables, "CUDA_VISIBLE_DEVICES"),
                      .is_warm = start.is_warm};
  has_launched_ = true;
  script_hash_ = start.script_hash;
  context_.listener.on_launch(context_.slot, launch);
  if (const auto warning = context_.script_changes.check(start.script_hash))
    context_.listener.on_warning(context_.slot, *warning);
  if (!start.pid) return;

  started_at_ = start.started_at;
  if (files_) read_files_after(kFileInterval);
  Resources constants;
  constants[Sensor::kGpusRequested] = context_.sweep.spec.gpus.value_or(NAN);
  meter_.emplace(context_.loop, context_.monitor,
                 MonitoredAttempt{context_.guardian, *start.pid, launch.gpus, started_at_}, constants,
                 [this](UsageReport report) {
                   if (profiler_) report.profile = profiler_->profile_of(report);
                   context_.listener.on_usage(context_.slot, report);
                 });
  if (context_.sweep.spec.samples_stacks) start_profiler(*start.pid);
}

void LocalAttempt::start_profiler(pid_t leader) {
  const auto cell_named = [notes = invocation_.request.variables.at("SWEEP_NOTES")](const std::string& file) {
    return noted_cell_name(notes, file);
  };
  profiler_.emplace(context_.profiler, leader,
                    SourceFiles::Setup{context_.sweep.spec.workdir, context_.python.folder, cell_named});
}

void LocalAttempt::on_captured(const guardian::Record& record) {
  if (const auto asker = progress_asker(record.data))
    return context_.listener.on_progress_asked(context_.slot, *asker);
  collector_.tracker().clock().note_delay(record.delay, false);
  read_captured_call(record.data, collector_, now_ = record.time);
}

void LocalAttempt::on_output(const guardian::Record& record) {
  const bool is_errors = record.kind == guardian::Record::Kind::kErrors;
  // A pipe holds 16 pages, and may be full when each is only half used.
  constexpr std::size_t kMinFullPipe = 32 << 10;
  collector_.tracker().clock().note_delay(record.delay, record.data.size() >= kMinFullPipe);
  now_ = record.time;
  output_reader_.feed(record.data, is_errors ? Stream::kErrors : Stream::kOutput, record.time);
  tails_.add(record.data, is_errors);
}

void LocalAttempt::on_epoch(const EpochReport& report) {
  tails_.note_progress(now_);
  context_.listener.on_epoch(context_.slot, report);
  if (profiler_) profiler_->on_epoch(report);
  if (meter_) meter_->on_epoch(report, now_);
}

void LocalAttempt::on_window(const StepWindow& window) {
  tails_.note_progress(now_);
  StepWindow profiled = window;
  if (profiler_) profiled.usage.profile = profiler_->profile_of(window);
  if (meter_)
    meter_->on_window(profiled, [this](const StepWindow& measured) {
      context_.listener.on_window(context_.slot, measured);
    });
}

void LocalAttempt::read_files_after(Seconds delay) {
  files_timer_ = context_.loop.after(delay, [this] {
    const Seconds began = monotonic_seconds();
    const bool has_more = files_->read(now_ = std::max(now_, began - started_at_));
    // A file that is slow to read, as when it is rewritten whole, is read less often.
    read_files_after(has_more ? 0 : std::max(kFileInterval, 10 * (monotonic_seconds() - began)));
  });
}

void LocalAttempt::finish_sources(Exit& exit) {
  if (!has_launched_) on_started({});
  tails_.describe(exit);  // before the last reports, which are no sign that it went on
  output_reader_.finish(exit.seconds);
  const bool succeeded = exit.code == 0 && !exit.forced_reason;
  files_timer_.reset();
  if (files_) files_->finish(succeeded, exit.seconds);
  collector_.finish(succeeded, exit.seconds);
  exit.objective_origin = collector_.origins().describe_objective();
  exit.ranking_warnings = collector_.ranking_warnings();
  exit.units = collector_.units();
  exit.startup_seconds = collector_.tracker().clock().startup();
  exit.likely_startup = collector_.tracker().clock().likely_startup();
  note_code(exit);
}

void LocalAttempt::note_code(Exit& exit) const {
  const auto& [spec, program, warnings] = context_.sweep;
  if (script_hash_) add_code_hash(*program.script, *script_hash_, spec.workdir, exit);
  if (spec.config_file)
    add_code_hash(spec.config_file->path, sha256_of(spec.config_file->text), spec.workdir, exit);
  take_hook_notes(invocation_.request.variables.at("SWEEP_NOTES"), spec.workdir, exit);
  if (const auto warning = exit.code == 0 && !exit.forced_reason ? unread_config_warning(context_.sweep, exit)
                                                                 : std::nullopt) {
    exit.parameter_warnings.push_back(*warning);
    context_.listener.on_warning(context_.slot, *warning);
  }
}

Exit LocalAttempt::finish(const guardian::Record& ended) {
  constexpr Seconds kNegligibleDelay = 0.25;
  const guardian::EndInfo end = guardian::decode_end(ended.data);
  Exit exit = make_exit(end, context_.sweep.spec.limits, invocation_.request);
  exit.seconds = now_ = ended.time;
  exit.is_timed = ended.delay <= std::max(kNegligibleDelay, ended.time / 10);
  collector_.tracker().clock().note_delay(ended.delay, false);
  finish_sources(exit);
  if (meter_) meter_->finish(totals_of(end, ended.time));
  if (const auto fault = diagnose_full_disk(end, exit, invocation_.folder))
    context_.listener.on_fault(*fault);
  return exit;
}

Exit LocalAttempt::finish_without_guardian() {
  Exit exit{.signal = SIGKILL,
            .forced_reason = Reason::kSignal,
            .detail = "its guardian was killed",
            .seconds = monotonic_seconds() - started_at_};
  finish_sources(exit);
  return exit;
}

}  // namespace sweep
