#include "orchestrator/executor/guarded_tree.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "orchestrator/process/purge.h"
#include "orchestrator/telemetry/memory.h"

namespace sweep::guardian {
namespace {

constexpr Seconds kShortestMemoryInterval = 0.05;
constexpr Seconds kLongestMemoryInterval = 2;
constexpr double kShareOfTimeForMemoryChecks = 0.01;
constexpr Seconds kPatienceBeforeWarning = 5;

Seconds in_seconds(const timeval& time) {
  return static_cast<Seconds>(time.tv_sec) + static_cast<Seconds>(time.tv_usec) * 1e-6;
}

std::vector<ProcessInfo> whole_tree() {
  return descendants_of(::getpid());
}

}  // namespace

GuardedTree::GuardedTree(pid_t leader, std::int64_t memory_limit)
    : leader_(leader),
      memory_limit_(memory_limit),
      next_memory_check_(monotonic_seconds() + kShortestMemoryInterval),
      earlier_memory_kills_(out_of_memory_kills()) {}

void GuardedTree::reap() {
  for (;;) {
    siginfo_t child{};
    has_children_ = ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (child.si_pid == 0) return;
    const bool is_leader = child.si_pid == leader_ && !leader_has_exited_;
    if (is_leader) {
      // Until it is reaped, its entry in /proc stays and its number still names our process group.
      ending_.handled_sigterm = process_info(leader_).value_or(ProcessInfo()).catches_sigterm;
      if (!is_in_grace_) ::kill(-leader_, SIGKILL);
      leader_has_exited_ = true;
    }
    int status = 0;
    rusage usage{};
    ::wait4(child.si_pid, &status, 0, &usage);
    if (is_leader) ending_.wait_status = status;
    ending_.cpu_seconds += in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime);
    ending_.peak_bytes = std::max(ending_.peak_bytes, std::int64_t{usage.ru_maxrss} * 1024);
  }
}

void GuardedTree::signal(int signal) {
  if (signal == SIGTERM || signal == SIGKILL) {
    if (has_ended()) return;
    ending_.was_stopped = true;
    is_in_grace_ = signal == SIGTERM;
  }
  deliver(signal);
  // A stopped process would not run its handler.
  if (signal == SIGTERM) deliver(SIGCONT);
}

void GuardedTree::deliver(int signal) const {
  // The group in one call, which a fork cannot outrun; then those that have left it.
  if (!leader_has_exited_) ::kill(-leader_, signal);
  for (const ProcessInfo& process : whole_tree()) {
    if (leader_has_exited_ || process.group != leader_) signal_process(process, signal);
  }
}

std::optional<Seconds> GuardedTree::time_to_memory_check() const {
  if (memory_limit_ == 0) return std::nullopt;
  return std::max(0.0, next_memory_check_ - monotonic_seconds());
}

void GuardedTree::check_memory_if_due() {
  if (time_to_memory_check() != 0.0) return;
  const Seconds began = monotonic_seconds();
  const std::vector<ProcessInfo> tree = whole_tree();
  std::int64_t resident = 0;
  for (const ProcessInfo& process : tree) resident += process.resident_bytes;
  // Resident sizes count a shared page once for each process. The true figure is dear, and never larger.
  if (resident > memory_limit_) {
    std::int64_t used = 0;
    for (const ProcessInfo& process : tree) used += proportional_bytes(process.pid).value_or(0);
    ending_.peak_bytes = std::max(ending_.peak_bytes, used);
    if (used > memory_limit_ && !has_ended()) {
      ending_.passed_memory_limit = true;
      is_in_grace_ = false;
      deliver(SIGKILL);
    }
  }
  const Seconds now = monotonic_seconds();
  next_memory_check_ = now + std::clamp((now - began) / kShareOfTimeForMemoryChecks, kShortestMemoryInterval,
                                        kLongestMemoryInterval);
}

Ending GuardedTree::finish(const std::function<void(const std::string&)>& warn) {
  is_in_grace_ = false;
  if (!leader_has_exited_) ::kill(-leader_, SIGKILL);
  // With no child left there is no descendant either, and /proc need not be read.
  for (int round = 0; has_children_; ++round) {
    const std::vector<ProcessInfo> left = purge(whole_tree, kPatienceBeforeWarning);
    reap();
    if (left.empty()) continue;
    if (std::ranges::none_of(left,
                             [](const ProcessInfo& process) { return signal_process(process, SIGKILL); })) {
      warn("cannot end what now runs as another user: " + describe_processes(left));
      break;
    }
    if (round == 0)
      warn("the slot waits for " + describe_processes(left) + ", killed but stuck in the kernel");
  }
  const bool was_killed = WIFSIGNALED(ending_.wait_status)
                              ? WTERMSIG(ending_.wait_status) == SIGKILL
                              : WEXITSTATUS(ending_.wait_status) == 128 + SIGKILL;
  ending_.machine_ran_out_of_memory =
      was_killed && !ending_.was_stopped && out_of_memory_kills() > earlier_memory_kills_;
  return ending_;
}

}  // namespace sweep::guardian
