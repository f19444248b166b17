#include "orchestrator/exec/local/process_tree.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "orchestrator/model/signal_race.h"
#include "orchestrator/platform/termination.h"

namespace sweep::guardian {
namespace {

constexpr Seconds kWaitBeforeWarning = 5;

Seconds in_seconds(const timeval& time) {
  return static_cast<Seconds>(time.tv_sec) + static_cast<Seconds>(time.tv_usec) * 1e-6;
}

}  // namespace

void add_usage(const rusage& usage, EndInfo& end) {
  constexpr std::int64_t kBlockBytes = 512;
  end.cpu_seconds += in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime);
  end.peak_bytes = std::max(end.peak_bytes, std::int64_t{usage.ru_maxrss} * 1024);
  end.minor_faults += usage.ru_minflt;
  end.major_faults += usage.ru_majflt;
  end.read_bytes += usage.ru_inblock * kBlockBytes;
  end.written_bytes += usage.ru_oublock * kBlockBytes;
}

std::vector<ProcessInfo> ProcessTree::list() const {
  static DescendantFinder finder(::getpid());  // for all the attempts of this guardian
  return finder.find(excluded_);
}

void ProcessTree::reap() {
  for (;;) {
    siginfo_t child{};
    has_children_ = ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (child.si_pid == 0) break;

    const bool is_leader = child.si_pid == leader_ && !has_leader_exited_;
    if (is_leader) {
      // Until it is reaped, its entry in /proc remains, and its pid cannot be reused for another process
      // group.
      check_for_sigterm_handler();
      // At a shutdown, our own request for a grace period may be about to arrive. See signal_race.h.
      if (child.si_code != CLD_EXITED)
        others_may_run_until_ = std::max(
            others_may_run_until_, monotonic_seconds() + stop_signal_delay({.signal = child.si_status}));
      if (monotonic_seconds() >= others_may_run_until_) ::kill(-leader_, SIGKILL);
      has_leader_exited_ = true;
    }
    int status = 0;
    rusage usage{};
    ::wait4(child.si_pid, &status, 0, &usage);
    if (std::erase(excluded_, child.si_pid) > 0) continue;
    if (is_leader) end_.wait_status = status;
    add_usage(usage, end_);
  }
  if (has_leader_exited_ && !excluded_.empty()) has_children_ = !list().empty();
}

void ProcessTree::check_for_sigterm_handler() {
  if (!end_.has_sigterm_handler && !has_leader_exited_)
    end_.has_sigterm_handler = process_info(leader_).value_or(ProcessInfo()).catches_sigterm;
}

void ProcessTree::signal(int signal) const {
  // The process group gets it in one call, so a fork cannot escape. Then so do the processes that have left
  // the group.
  if (!has_leader_exited_) ::kill(-leader_, signal);
  for (const ProcessInfo& process : list()) {
    if (has_leader_exited_ || process.group != leader_) signal_process(process, signal);
  }
}

void ProcessTree::kill() {
  others_may_run_until_ = 0;
  signal(SIGKILL);
}

EndInfo ProcessTree::finish(const std::function<void(const std::string&)>& warn) {
  const Seconds began = monotonic_seconds();
  if (!has_leader_exited_) ::kill(-leader_, SIGKILL);
  // With no child left there is no descendant either, and /proc need not be read.
  for (int round = 0; has_children_; ++round) {
    const std::vector<ProcessInfo> left = kill_until_gone([&] { return list(); }, kWaitBeforeWarning);
    reap();
    if (left.empty()) {
      if (!has_children_ || round == 0) continue;
      if (monotonic_seconds() > began + kWaitBeforeWarning) {
        warn("cannot kill one of its processes, because /proc hides it");
        break;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    if (std::ranges::none_of(left,
                             [](const ProcessInfo& process) { return signal_process(process, SIGKILL); })) {
      warn("cannot kill processes that now run as another user: " + describe_processes(left));
      break;
    }
    if (round == 0)
      warn("waiting for " + describe_processes(left) + ", which was killed but is stuck in the kernel");
  }
  return end_;
}

}  // namespace sweep::guardian
