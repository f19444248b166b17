#include "orchestrator/platform/termination.h"

#include <fmt/format.h>
#include <sys/prctl.h>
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
                                         Seconds patience) {
  using std::chrono_literals::operator""ms;
  const Seconds deadline = monotonic_seconds() + patience;
  // A dying process drops out of some searches before it has given back its memory and devices.
  std::map<pid_t, ProcessInfo> doomed;
  for (auto pause = 1ms;; pause = std::min(2 * pause, 100ms)) {
    for (const ProcessInfo& process : find()) doomed[process.pid] = process;
    std::erase_if(doomed, [](const auto& entry) { return !is_running(entry.second); });
    bool any_dying = false;
    std::vector<ProcessInfo> left;
    for (const auto& [pid, process] : doomed) {
      any_dying |= signal_process(process, SIGKILL);
      left.push_back(process);
    }
    if (!any_dying || monotonic_seconds() > deadline) return left;
    std::this_thread::sleep_for(pause);
  }
}

std::vector<pid_t> become_subreaper() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<pid_t> inherited;
  siginfo_t ignored{};
  if (::waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return inherited;
  for (const ProcessInfo& process : descendants_of(::getpid())) inherited.push_back(process.pid);
  return inherited;
}

void kill_descendants(const std::vector<pid_t>& spared) {
  constexpr Seconds kPatience = 5;
  const auto descendants = [&] { return descendants_of(::getpid(), spared); };
  kill_until_gone(descendants, kPatience);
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
