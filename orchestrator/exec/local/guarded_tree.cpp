#include "orchestrator/exec/local/guarded_tree.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "orchestrator/platform/process_memory.h"
#include "orchestrator/platform/termination.h"

namespace sweep::guardian {
namespace {

constexpr Seconds kShortestMemoryInterval = 0.05;
constexpr Seconds kLongestMemoryInterval = 2;
constexpr double kShareOfTimeForMemoryChecks = 0.01;
constexpr Seconds kPatienceBeforeWarning = 5;

Seconds in_seconds(const timeval& time) {
  return static_cast<Seconds>(time.tv_sec) + static_cast<Seconds>(time.tv_usec) * 1e-6;
}

void add_usage(const rusage& usage, Ending& ending) {
  constexpr std::int64_t kBlockBytes = 512;
  ending.cpu_seconds += in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime);
  ending.peak_bytes = std::max(ending.peak_bytes, std::int64_t{usage.ru_maxrss} * 1024);
  ending.minor_faults += usage.ru_minflt;
  ending.major_faults += usage.ru_majflt;
  ending.read_bytes += usage.ru_inblock * kBlockBytes;
  ending.written_bytes += usage.ru_oublock * kBlockBytes;
}

}  // namespace

GuardedTree::GuardedTree(pid_t leader, std::int64_t memory_limit, std::vector<pid_t> bystanders)
    : leader_(leader),
      bystanders_(std::move(bystanders)),
      memory_limit_(memory_limit),
      next_memory_check_(monotonic_seconds() + kShortestMemoryInterval),
      earlier_memory_kills_(out_of_memory_kills()) {}

std::vector<ProcessInfo> GuardedTree::whole_tree() const {
  return descendants_of(::getpid(), bystanders_);
}

void GuardedTree::reap() {
  for (;;) {
    siginfo_t child{};
    has_children_ = ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (child.si_pid == 0) break;
    const bool is_leader = child.si_pid == leader_ && !leader_has_exited_;
    if (is_leader) {
      // Until it is reaped, its entry in /proc stays and its number still names our process group.
      ending_.handled_sigterm = process_info(leader_).value_or(ProcessInfo()).catches_sigterm;
      // At a shutdown the orchestrator's request for a grace period may be about to come.
      if (child.si_code != CLD_EXITED && is_stop_signal(child.si_status)) {
        spared_until_ = std::max(spared_until_, monotonic_seconds() + kSignalSpread);
      }
      if (spared_until_ == 0) ::kill(-leader_, SIGKILL);
      leader_has_exited_ = true;
    }
    int status = 0;
    rusage usage{};
    ::wait4(child.si_pid, &status, 0, &usage);
    if (std::erase(bystanders_, child.si_pid) > 0) continue;
    if (is_leader) ending_.wait_status = status;
    add_usage(usage, ending_);
  }
  if (leader_has_exited_ && !bystanders_.empty()) has_children_ = !whole_tree().empty();
}

void GuardedTree::signal(int signal) {
  if (signal == SIGTERM || signal == SIGKILL || signal == kSignalledAlready) {
    if (has_ended()) return;
    ending_.was_stopped = true;
    spared_until_ = signal == SIGKILL ? 0 : INFINITY;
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

std::optional<Seconds> GuardedTree::time_to_next_check() const {
  const Seconds due = std::min(memory_limit_ > 0 ? next_memory_check_ : INFINITY,
                               leader_has_exited_ ? spared_until_ : INFINITY);
  return std::isinf(due) ? std::nullopt : std::optional(std::max(0.0, due - monotonic_seconds()));
}

// 0 when it is surely within the limit.
std::int64_t GuardedTree::memory_in_use() const {
  const std::vector<ProcessInfo> tree = whole_tree();
  // Resident sizes count a shared page once for each process. The true figure is dear, and never larger.
  std::int64_t resident = 0;
  for (const ProcessInfo& process : tree) resident += process.resident_bytes;
  if (resident <= memory_limit_) return 0;
  std::int64_t used = 0;
  for (const ProcessInfo& process : tree) {
    if (shares_memory_with_parent(process)) continue;
    const auto share = proportional_bytes(process.pid);
    used += share ? *share : process_info(process.pid).value_or(ProcessInfo()).resident_bytes;
  }
  return used;
}

void GuardedTree::check_memory_if_due() {
  const Seconds began = monotonic_seconds();
  if (memory_limit_ == 0 || began < next_memory_check_) return;
  std::int64_t used = memory_in_use();
  // Shares shift while they are added up, as processes come and go. So a kill takes two readings.
  if (used > memory_limit_) used = std::min(used, memory_in_use());
  ending_.peak_bytes = std::max(ending_.peak_bytes, used);
  if (used > memory_limit_ && !has_ended()) {
    ending_.passed_memory_limit = true;
    spared_until_ = 0;
    deliver(SIGKILL);
  }
  const Seconds now = monotonic_seconds();
  next_memory_check_ = now + std::clamp((now - began) / kShareOfTimeForMemoryChecks, kShortestMemoryInterval,
                                        kLongestMemoryInterval);
}

Ending GuardedTree::finish(const std::function<void(const std::string&)>& warn) {
  const Seconds began = monotonic_seconds();
  if (!leader_has_exited_) ::kill(-leader_, SIGKILL);
  // With no child left there is no descendant either, and /proc need not be read.
  for (int round = 0; has_children_; ++round) {
    const std::vector<ProcessInfo> left =
        kill_until_gone([&] { return whole_tree(); }, kPatienceBeforeWarning);
    reap();
    if (left.empty()) {
      if (!has_children_ || round == 0) continue;
      if (monotonic_seconds() > began + kPatienceBeforeWarning) {
        warn("cannot end a process that /proc hides from us");
        break;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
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
