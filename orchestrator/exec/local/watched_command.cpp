#include "orchestrator/exec/local/watched_command.h"

#include <sys/wait.h>
#include <unistd.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/signals.h"
#include "orchestrator/exec/local/output_relay.h"
#include "orchestrator/exec/local/process_tree.h"
#include "orchestrator/model/signal_race.h"

namespace sweep {

using RecordKind = guardian::Record::Kind;

WatchedCommand::WatchedCommand(EventLoop& loop, const SignalRelay& signals, const fs::path& log,
                               std::int64_t log_limit, Handlers handlers)
    : loop_(loop),
      signals_(signals),
      handlers_(std::move(handlers)),
      log_(std::in_place, log, log_limit),
      are_streams_joined_(is_same_stream(STDOUT_FILENO, STDERR_FILENO)) {
  outputs_[index_of(Stream::kOutput)].tap.emplace(STDOUT_FILENO);
  if (!are_streams_joined_) outputs_[index_of(Stream::kErrors)].tap.emplace(STDERR_FILENO);
}

Spawned WatchedCommand::start(SpawnRequest request) {
  const int output = outputs_[0].tap->childs_end();
  request.standard_streams = {STDIN_FILENO, output,
                              are_streams_joined_ ? output : outputs_[1].tap->childs_end()};
  request.variables["SWEEP_CAPTURE_PIPE"] = guardian::capture_address(output);
  request.own_process_group = request.resets_signals = false;
  request.passes_inherited_descriptors = true;
  std::vector<int> early_signals;  // the command cannot have had these
  while (const auto received = signals_.receive()) early_signals.push_back(received->signal);
  started_at_ = monotonic_seconds();
  const Spawned spawned = spawn(request);
  if (spawned.error != 0) return spawned;
  pid_ = spawned.pid;
  for (const Stream stream : {Stream::kOutput, Stream::kErrors}) watch_output(stream);
  for (const int signal : early_signals) {
    if (is_stop_signal(signal)) on_signal({signal, false});
  }
  signals_watch_ = loop_.when_readable(signals_.fd(), [this] { on_signals(); });
  return spawned;
}

Seconds WatchedCommand::elapsed() const {
  return stopped_at_.value_or(monotonic_seconds()) - started_at_;
}

// A reader that has stalled, as `less` does, holds up the command but not its signals.
void WatchedCommand::watch_output(Stream stream) {
  Output& output = outputs_[index_of(stream)];
  if (!output.tap || pid_ < 0) return;
  if (!output.unwritten.empty()) {
    output.watch = loop_.after(0, [this, stream, &output] {
      flush(output);
      watch_output(stream);
    });
    return;
  }
  // Signals come first, so that output after a stop is not timed as if there had been none.
  output.watch = loop_.when_readable(output.tap->fd(), [this, stream, &output] {
    on_signals();
    relay(stream);
    if (!output.unwritten.empty()) watch_output(stream);
  });
}

// If the reader is gone, as after `| head`, the command's next write must fail too.
void WatchedCommand::flush(Output& output) {
  if (!output.tap || output.tap->write(output.unwritten)) return;
  output.watch.reset();
  output.tap.reset();
  output.unwritten.clear();
}

void WatchedCommand::flush_to_the_end(bool was_killed) {
  bool gives_up = was_killed;
  for (Output& output : outputs_) {
    for (flush(output); !output.unwritten.empty() && !gives_up; flush(output)) {
      const auto received = signals_.receive();
      gives_up = received && is_stop_signal(received->signal) && !is_signal_ignored(received->signal);
    }
  }
}

bool WatchedCommand::relay(Stream stream) {
  const std::optional<OutputTap>& tap = outputs_[index_of(stream)].tap;
  const std::string bytes = tap ? tap->read() : "";
  if (bytes.empty()) return false;
  const Seconds time = elapsed();
  if (stream == Stream::kErrors) {
    pass_on(bytes, stream, false, time);
  } else {
    splitter_.feed(
        bytes, [&](std::string_view part, bool is_captured) { pass_on(part, stream, is_captured, time); });
  }
  return true;
}

void WatchedCommand::pass_on(std::string_view bytes, Stream stream, bool is_captured, Seconds time) {
  Output& output = outputs_[index_of(stream)];
  if (!is_captured && output.tap) {
    if (are_streams_joined_ || stream == Stream::kErrors) is_line_unfinished_ = !bytes.ends_with('\n');
    const bool was_stalled = !output.unwritten.empty();
    output.unwritten += bytes;
    if (!was_stalled) flush(output);
  }
  try {
    if (log_) is_captured ? log_->append_captured(bytes) : log_->append(bytes, stream);
  } catch (const SystemError& error) {
    log_.reset();
    handlers_.on_record({RecordKind::kWarning, time, std::string("its log ends early: ") + error.what()});
  }
  handlers_.on_record({is_captured                 ? RecordKind::kCaptured
                       : stream == Stream::kOutput ? RecordKind::kOutput
                                                   : RecordKind::kErrors,
                       time, bytes});
}

// There is a bound, because a process that the command left behind may still be writing.
void WatchedCommand::drain() {
  constexpr int kMaxReads = 100;
  for (const Stream stream : {Stream::kOutput, Stream::kErrors}) {
    for (int reads = 0; reads < kMaxReads && relay(stream);) ++reads;
    if (!outputs_[index_of(stream)].unwritten.empty()) watch_output(stream);
  }
}

void WatchedCommand::print(const std::string& lines) {
  finish_line();
  try_write(STDERR_FILENO, lines + "\n");
}

void WatchedCommand::finish_line() {
  if (std::exchange(is_line_unfinished_, false)) try_write(STDERR_FILENO, "\n");
}

void WatchedCommand::on_signals() {
  while (const auto received = pid_ > 0 ? signals_.receive() : std::nullopt) on_signal(*received);
}

void WatchedCommand::on_signal(const SignalRelay::Received& received) {
  const int signal = received.signal;
  if (signal == SIGCHLD) return check_child();
  if (signal == SIGCONT || signal == SIGWINCH) {
    if (signal == SIGCONT) handlers_.on_record({RecordKind::kSuspended, elapsed()});
    // The terminal has told the command already, but it may have asked for the size before we had copied it.
    bool is_resized = false;
    for (const Output& output : outputs_) is_resized |= output.tap && output.tap->copy_size();
    if (is_resized) ::kill(pid_, SIGWINCH);
    return;
  }
  was_interrupted_ |= is_stop_signal(signal) && !is_signal_ignored(signal);
  // Some commands, such as `timeout`, make a process group of their own.
  const bool has_own_group = ::getpgid(pid_) == pid_;
  if (!received.has_reached_group || has_own_group) ::kill(received.has_reached_group ? -pid_ : pid_, signal);
  if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) stop_signal_ = signal;
  suspend_with_child();
}

void WatchedCommand::check_child() {
  int status = 0;
  rusage usage{};
  while (::wait4(pid_, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage) == pid_) {
    if (WIFSTOPPED(status)) {
      drain();
      // SIGSTOP is a debugger's or an administrator's, who will continue only the command.
      if (stop_signal_ == 0 && WSTOPSIG(status) != SIGSTOP) stop_signal_ = WSTOPSIG(status);
      if (!stopped_at_) stopped_at_ = monotonic_seconds();
      handlers_.on_record({RecordKind::kSuspended, elapsed()});
      suspend_with_child();
      continue;
    }
    if (stopped_at_) started_at_ += monotonic_seconds() - *std::exchange(stopped_at_, std::nullopt);
    if (WIFCONTINUED(status)) continue;

    pid_ = -1;
    drain();
    splitter_.finish(
        [&](std::string_view bytes, bool) { pass_on(bytes, Stream::kOutput, false, elapsed()); });
    const Seconds ended_at = elapsed();
    flush_to_the_end(WIFSIGNALED(status));
    signals_watch_.reset();
    for (Output& output : outputs_) output.watch.reset();
    guardian::EndInfo end{.wait_status = status};
    guardian::add_usage(usage, end);
    return handlers_.on_record({RecordKind::kEnded, ended_at, guardian::encode(end)});
  }
}

// The shell waits for us, so we stop when the command has.
void WatchedCommand::suspend_with_child() {
  if (!stopped_at_ || stop_signal_ == 0) return;
  handlers_.on_suspension([this] { take_default_action(std::exchange(stop_signal_, 0)); });
  // `fg` continues them all, but `sweep stop` only us.
  for (const ProcessInfo& process : descendants_of(::getpid())) {
    if (process.is_suspended) signal_process(process, SIGCONT);
  }
}

}  // namespace sweep
