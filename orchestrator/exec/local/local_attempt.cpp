#include "orchestrator/exec/local/local_attempt.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <utility>

#include "orchestrator/base/error.h"
#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {
namespace {

constexpr std::size_t kErrorTailBytes = 8 << 10;
constexpr std::size_t kErrorTailLines = 12;

Resources totals_of(const guardian::Ending& ending, Seconds seconds) {
  Resources totals;
  totals[Sensor::kMeasuredSeconds] = seconds;
  totals[Sensor::kCpu] = ending.cpu_seconds;
  totals[Sensor::kResident] = static_cast<double>(ending.peak_bytes);
  totals[Sensor::kMinorFaults] = static_cast<double>(ending.minor_faults);
  totals[Sensor::kMajorFaults] = static_cast<double>(ending.major_faults);
  totals[Sensor::kRead] = static_cast<double>(ending.read_bytes);
  totals[Sensor::kWritten] = static_cast<double>(ending.written_bytes);
  return totals;
}

}  // namespace

LocalAttempt::LocalAttempt(const Context& context, const Trial& trial, const fs::path& folder,
                           SpawnRequest request, Launch launch)
    : context_(context),
      folder_(folder),
      request_(std::move(request)),
      launch_(std::move(launch)),
      log_(LogWriter(log_path(folder, trial.attempts), context.spec.limits.log_bytes)),
      reader_(trial, context.rules,
              {.on_epoch =
                   [this](const EpochReport& report) {
                     if (!std::exchange(has_reported_, true)) look_for_sigterm_handler();
                     context_.listener.on_epoch(context_.slot, report);
                     if (meter_) meter_->on_epoch(report);
                   },
               .on_problem = [this](const std::string& problem) { on_warning(problem); }}) {
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  pipes_ = {std::move(output.read_end), std::move(errors.read_end)};
  for (const Descriptor& pipe : pipes_) ::fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
  context_.guardian.launch({request_, context.spec.limits.memory_bytes.value_or(0)}, output.write_end,
                           errors.write_end);
}

void LocalAttempt::on_started(pid_t pid, Seconds at, bool is_warm) {
  launch_.is_warm = is_warm;
  origin_ = std::max(origin_, at);
  launch_.pid = pid;
  context_.listener.on_launch(context_.slot, launch_);
  for (const Stream stream : {Stream::kOutput, Stream::kErrors}) {
    watches_[index_of(stream)] = context_.loop.when_readable(pipes_[index_of(stream)].get(),
                                                             [this, stream] { read(stream, turn_bytes_); });
  }
  start_measuring(pid);
  check_deadlines();
}

void LocalAttempt::start_measuring(pid_t leader) {
  Resources constants;
  constants[Sensor::kGpusAsked] = context_.spec.gpus.value_or(NAN);
  meter_.emplace(context_.loop, context_.monitor,
                 MonitoredAttempt{context_.guardian.pid(), leader, launch_.gpus, origin_}, constants,
                 [this](const UsageReport& report) { context_.listener.on_usage(context_.slot, report); });
}

// One read at a time, so that a trial that floods its output takes turns with the others.
bool LocalAttempt::read(Stream stream, std::size_t most) {
  std::array<char, kLargestRead> buffer;
  const ssize_t count = ::read(pipes_[index_of(stream)].get(), buffer.data(), most);
  if (count == 0) watches_[index_of(stream)].reset();
  if (count <= 0) return false;

  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
  last_output_ = elapsed();
  append_to_log(bytes);
  reader_.feed(bytes, stream, last_output_);
  // Lines full of figures are slow to read, and other trials' epochs are timed between our turns.
  constexpr Seconds kLongestTurn = 0.0005;
  turn_bytes_ = std::clamp(elapsed() > last_output_ + kLongestTurn ? turn_bytes_ / 2 : turn_bytes_ * 2,
                           kSmallestRead, kLargestRead);
  if (stream == Stream::kErrors) {
    error_tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kErrorTailBytes));
    error_tail_.erase(0, error_tail_.size() - std::min(error_tail_.size(), kErrorTailBytes));
  }
  constexpr Seconds kLookInterval = 0.05;
  if (last_output_ > last_look_ + kLookInterval) look_for_sigterm_handler();
  return true;
}

void LocalAttempt::drain() {
  // Enough for the largest pipe, and bounded in case something outside the tree still writes.
  constexpr int kMostReads = 17;
  for (const Stream stream : {Stream::kOutput, Stream::kErrors}) {
    for (int reads = 0; reads < kMostReads && read(stream, kLargestRead);) ++reads;
  }
}

void LocalAttempt::append_to_log(std::string_view bytes) {
  try {
    if (log_) log_->append(bytes);
  } catch (const EnvironmentError& error) {
    log_.reset();
    context_.listener.on_fault(error.what());
  }
}

// The guardian looks at the exit too, but Python has removed its handlers by then.
void LocalAttempt::look_for_sigterm_handler() {
  last_look_ = last_output_;
  if (!handles_sigterm_ && launch_.pid)
    handles_sigterm_ = process_info(*launch_.pid).value_or(ProcessInfo()).catches_sigterm;
}

void LocalAttempt::check_deadlines() {
  const Limits& limits = context_.spec.limits;
  const Seconds timeout_at = limits.timeout.value_or(INFINITY);
  const Seconds stalls_at = last_output_ + limits.stall_timeout.value_or(INFINITY);
  const Seconds deadline = kill_at_.value_or(std::min(timeout_at, stalls_at));
  if (std::isinf(deadline)) return;
  if (elapsed() < deadline) {
    timer_ = context_.loop.after(deadline - elapsed(), [this] {
      drain();  // output that waits in the pipe is no silence
      check_deadlines();
    });
  } else if (kill_at_) {
    kill();
  } else if (timeout_at <= stalls_at) {
    stop(Reason::kTimeout, fmt::format("it ran past 'timeout' ({})", format_duration(timeout_at)));
  } else {
    stop(Reason::kStalled,
         fmt::format("it printed nothing for 'stall_timeout' ({})", format_duration(*limits.stall_timeout)));
  }
}

void LocalAttempt::stop(Reason reason, std::string detail, int signal) {
  if (stop_reason_) return;
  stop_reason_ = reason;
  stop_detail_ = std::move(detail);
  kill_at_ = elapsed() + context_.spec.limits.grace;
  context_.guardian.signal(signal);
  check_deadlines();
}

void LocalAttempt::kill() {
  if (!stop_reason_) stop_reason_ = Reason::kStopped;
  kill_at_ = INFINITY;
  context_.guardian.signal(SIGKILL);
}

void LocalAttempt::suspend() {
  context_.guardian.signal(SIGSTOP);
  suspended_at_ = elapsed();
  reader_.clock().note_suspension();
}

void LocalAttempt::resume() {
  if (!suspended_at_) return;
  origin_ = monotonic_seconds() - *std::exchange(suspended_at_, std::nullopt);
  context_.guardian.signal(SIGCONT);
}

Exit LocalAttempt::exit_of(const guardian::Ending& ending) const {
  if (ending.spawned.error != 0)
    return {.forced_reason = Reason::kSpawn, .detail = explain_spawn_failure(request_, ending.spawned)};
  Exit exit{.handled_sigterm = ending.handled_sigterm,
            .cpu_seconds = ending.cpu_seconds,
            .peak_memory_bytes = ending.peak_bytes};
  if (WIFSIGNALED(ending.wait_status)) {
    exit.signal = WTERMSIG(ending.wait_status);
  } else {
    exit.code = WEXITSTATUS(ending.wait_status);
  }
  if (ending.was_stopped) {
    exit.forced_reason = stop_reason_;
    exit.detail = stop_detail_;
  } else if (ending.passed_memory_limit) {
    exit.forced_reason = Reason::kMemory;
    exit.detail = fmt::format("it reached {}, past 'memory' ({})", format_size(ending.peak_bytes),
                              format_size(*context_.spec.limits.memory_bytes));
  } else if (ending.machine_ran_out_of_memory) {
    exit.forced_reason = Reason::kMemory;
    exit.detail =
        fmt::format("it was killed at {}, as the kernel ran out of memory", format_size(ending.peak_bytes));
  }
  return exit;
}

// The trial's own words count too: it may have removed its half-written file, or have met a quota.
void LocalAttempt::look_for_full_disk(const std::string& error_tail) const {
  if (is_disk_full(folder_))
    return context_.listener.on_fault(fmt::format("the disk that holds {} is full", folder_.string()));
  for (const std::string_view line : split(error_tail, '\n')) {
    if (line.find(system_message(ENOSPC)) != std::string::npos ||
        line.find(system_message(EDQUOT)) != std::string::npos) {
      return context_.listener.on_fault(
          fmt::format("a disk is full, for the trial in {} failed with: {}", folder_.string(), line));
    }
  }
}

Exit LocalAttempt::finish(const std::optional<guardian::Ending>& ending) {
  if (!launch_.pid) context_.listener.on_launch(context_.slot, launch_);
  drain();
  Exit exit =
      ending ? exit_of(*ending)
             : Exit{.signal = SIGKILL, .forced_reason = Reason::kSignal, .detail = "its guardian was killed"};
  exit.seconds = elapsed();
  const bool succeeded = exit.code == 0 && !exit.forced_reason;
  reader_.finish(succeeded, exit.seconds);
  if (meter_ && ending) meter_->finish(totals_of(*ending, exit.seconds));
  exit.startup_seconds = reader_.clock().startup();
  exit.likely_startup = reader_.clock().likely_startup();
  exit.handled_sigterm |= handles_sigterm_;
  exit.error_tail = last_lines(error_tail_, kErrorTailLines);
  if (!succeeded && !exit.forced_reason) look_for_full_disk(exit.error_tail);
  return exit;
}

}  // namespace sweep
