#include "orchestrator/platform/termination.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {

std::vector<ProcessInfo> kill_until_gone(const std::function<std::vector<ProcessInfo>()>& find,
                                         Seconds timeout) {
  using std::chrono_literals::operator""ms;
  const Seconds deadline = monotonic_seconds() + timeout;
  // Remembered, because a dying process vanishes from some searches before it has released its memory and
  // GPU.
  std::map<pid_t, ProcessInfo> targets;
  for (auto pause = 1ms;; pause = std::min(2 * pause, 100ms)) {
    for (const ProcessInfo& process : find()) targets[process.pid] = process;
    std::erase_if(targets, [](const auto& entry) { return !is_running(entry.second); });
    bool any_dying = false;
    std::vector<ProcessInfo> left;
    for (const auto& [pid, process] : targets) {
      any_dying |= signal_process(process, SIGKILL);
      left.push_back(process);
    }
    if (!any_dying || monotonic_seconds() > deadline) return left;
    std::this_thread::sleep_for(pause);
  }
}

void kill_descendants(const std::vector<pid_t>& excluded) {
  constexpr Seconds kTimeout = 5;
  const auto descendants = [&] { return descendants_of(::getpid(), excluded); };
  kill_until_gone(descendants, kTimeout);
  for (const ProcessInfo& zombie : descendants()) ::waitpid(zombie.pid, nullptr, WNOHANG);
}

std::string describe_processes(const std::vector<ProcessInfo>& processes) {
  std::vector<std::string> parts;
  parts.reserve(processes.size());
  for (const ProcessInfo& process : processes)
    parts.push_back(fmt::format("{} (pid {})", printable(process.name), process.pid));
  return join(parts, ", ");
}

}  // namespace sweep
