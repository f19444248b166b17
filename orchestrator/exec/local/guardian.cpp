#include "orchestrator/exec/local/guardian.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <span>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/guarded_attempt.h"
#include "orchestrator/exec/local/invocation.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/local/trial_template.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/process_memory.h"
#include "orchestrator/platform/subreaper.h"

namespace sweep::guardian {
namespace {

// `poll`, with a deadline on the monotonic clock that is finer than a millisecond.
void poll_until(std::span<pollfd> sources, Seconds deadline) {
  constexpr Seconds kMaxWait = 3600;
  const Seconds wait = std::clamp(deadline - monotonic_seconds(), 0.0, kMaxWait);
  const timespec timeout = {static_cast<time_t>(wait), static_cast<long>((wait - std::floor(wait)) * 1e9)};
  ::ppoll(sources.data(), sources.size(), std::isinf(deadline) ? nullptr : &timeout, nullptr);
}

// The time that a file would be stamped with now, which is a little behind the exact one. It is rounded down,
// since a file written in the same tick must not seem older.
std::string file_clock_text() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return fmt::format("{}.{:06}", now.tv_sec, now.tv_nsec / 1000);
}

bool died_of_sigkill(int wait_status) {
  return WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) == SIGKILL
                                  : WEXITSTATUS(wait_status) == 128 + SIGKILL;
}

// Whether an earlier attempt, or its user, has left the trial's own folder in a state that we cannot use.
bool is_folder_unusable(const fs::path& folder, const fs::path& log) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(folder, ignored)) || ::access(folder.parent_path().c_str(), W_OK) != 0)
    return false;
  const fs::file_status log_status = fs::symlink_status(log, ignored);
  return !fs::is_directory(folder, ignored) || ::access(folder.c_str(), W_OK | X_OK) != 0 ||
         (fs::exists(log_status) && !fs::is_regular_file(log_status));
}

class Guardian {
 public:
  void serve() {
    while (handle_events()) {
      if (attempt_ && attempt_->has_ended()) finish();
      sender_.send_if_due();
      if (attempt_) attempt_->check_limits();
    }
    if (attempt_) finish();
  }

 private:
  // Waits until something happens. Returns false once `sweep` is gone.
  bool handle_events() {
    const auto socket_events =
        static_cast<short>(sender_.is_waiting_for_socket() ? POLLIN | POLLOUT : POLLIN);
    std::array<pollfd, 3> sources = {{{attempt_ ? attempt_->output_fd() : -1, POLLIN, 0},
                                      {child_exits_.fd(), POLLIN, 0},
                                      {channel_.fd(), socket_events, 0}}};
    const auto& [output, children, socket] = sources;
    wait_timer_.begin();
    poll_until(sources, std::min(sender_.due_at(), attempt_ ? attempt_->next_check_at() : INFINITY));

    const Wait wait = wait_timer_.end(children.revents != 0 && child_exits_.clear());
    if (attempt_) attempt_->note_wait(wait);
    if (output.revents != 0) attempt_->on_output();
    // Exits are handled before messages, so that a trial that has just ended by itself does not count as
    // stopped.
    if (children.revents != 0 && attempt_) attempt_->on_child_exit();
    if ((socket.revents & ~POLLOUT) == 0) return true;
    const auto message = channel_.receive();
    if (message) handle_message(message->words);
    return message.has_value();
  }

  void handle_message(const Words& words) {
    const std::string& kind = words.at(0);
    if (kind == kSetUp) {
      const Settings settings = decode_settings(words);
      limits_ = settings.limits;
      git_head_ = GitHead(settings.workdir);
      script_hash_ = FileHash(settings.script);
    } else if (kind == kTemplate) {
      template_.emplace(decode_request(words));
    } else if (kind == kLaunch) {
      try {
        launch(decode_launch(words));
      } catch (const EnvironmentError& error) {
        sender_.add({Record::Kind::kFault, 0, error.what()});
        send_end({.wait_status = W_EXITCODE(0, SIGKILL), .stop_reason = Reason::kStopped}, 0);
      }
    } else if (attempt_) {
      attempt_->on_control(decode_control(words));
    }
  }

  void launch(LaunchRequest asked) {
    using enum TrialTemplate::Readiness;
    folder_ = asked.folder;
    const fs::path log = log_path(folder_, asked.attempt);
    if (asked.attempt > 1 && is_folder_unusable(folder_, log))
      return send_end({.is_folder_unusable = true}, 0);
    prepare_folder(folder_, asked.files);
    if (!spare_output_) spare_output_.emplace(sender_);
    OutputRelay output = std::move(*spare_output_);
    spare_output_.reset();
    output.open_log(log, limits_.log_bytes);
    asked.request.resets_signals = false;
    asked.request.variables["SWEEP_CAPTURE_PIPE"] = output.address_for_hooks();
    asked.request.variables["SWEEP_STARTED_AT"] = file_clock_text();
    const auto write_ends = output.take_write_ends();
    asked.request.standard_streams = {null_input_.get(), write_ends[0].get(), write_ends[1].get()};

    const Seconds asked_at = monotonic_seconds();
    const auto readiness = template_ ? template_->make_ready(channel_) : kUnusable;
    StartInfo start{.git_commit = git_head_.current(), .script_hash = script_hash_.current()};
    if (readiness == kInterrupted) {
      sender_.add({Record::Kind::kStarted, 0, encode(start)});
      return send_end({.wait_status = W_EXITCODE(0, SIGKILL), .stop_reason = Reason::kStopped},
                      monotonic_seconds() - asked_at);
    }

    memory_kills_.mark_start();
    start.started_at = monotonic_seconds();
    const Deadlines deadlines(limits_);
    const auto forked = readiness == kReady ? template_->fork(asked.request) : std::nullopt;
    if (template_ && !forked) {
      sender_.add({Record::Kind::kWarning, 0, "trials start cold, because " + template_->why_unusable()});
      template_.reset();
    }
    const Spawned spawned = forked ? Spawned{.pid = *forked} : spawn(asked.request);
    start.is_warm = forked.has_value();
    if (spawned.error == 0) start.pid = spawned.pid;
    sender_.add({Record::Kind::kStarted, 0, encode(start)});
    if (spawned.error != 0) return send_end({.spawned = spawned}, deadlines.elapsed());

    attempt_.emplace(ProcessTree(spawned.pid, forked ? std::vector{template_->pid()} : std::vector<pid_t>()),
                     std::move(output), deadlines, limits_, sender_);
  }

  void finish() {
    const Seconds delay = attempt_->exit_delay();
    EndInfo end = attempt_->finish();
    if (!end.stop_reason && end.wait_status != 0) {
      end.machine_ran_out_of_memory = died_of_sigkill(end.wait_status) && memory_kills_.has_risen();
      end.is_disk_full = is_disk_full(folder_);
    }
    send_end(end, attempt_->elapsed(), delay);
    attempt_.reset();
    spare_output_.emplace(sender_);
  }

  void send_end(const EndInfo& end, Seconds elapsed, Seconds delay = 0) {
    sender_.add({Record::Kind::kEnded, elapsed, encode(end), delay});
  }

  ChildExitWatch child_exits_;
  Descriptor null_input_ = open_file("/dev/null", O_RDONLY);
  Channel channel_{Descriptor(STDIN_FILENO)};
  RecordSender sender_{channel_.fd()};

  Limits limits_;
  GitHead git_head_{"/"};
  FileHash script_hash_{std::nullopt};
  OutOfMemoryKills memory_kills_;
  std::optional<TrialTemplate> template_;

  WaitTimer wait_timer_;
  std::optional<OutputRelay> spare_output_;  // made while `sweep` commits, so that the next start is quicker
  fs::path folder_;
  std::optional<GuardedAttempt> attempt_;
};

}  // namespace

int serve() {
  set_process_name(kProcessName);
  become_subreaper();
  leave_terminal();
  Guardian().serve();
  return 0;
}

}  // namespace sweep::guardian
