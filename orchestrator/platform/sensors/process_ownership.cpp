#include "orchestrator/platform/sensors/process_ownership.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/platform/kernel_files.h"

namespace sweep {

void ProcessOwnership::add_guardian(pid_t guardian) {
  if (std::ranges::find(guardians_, guardian) != guardians_.end()) return;
  guardians_.push_back(guardian);
  for (auto& [pid, entry] : entries_) entry.guardian = find_guardian(pid);
}

void ProcessOwnership::refresh_if_changed() {
  const std::string last_pid = last_pid_given_out(proc_);
  if (std::exchange(last_pid_, last_pid) != last_pid || last_pid.empty()) refresh();
}

void ProcessOwnership::refresh() {
  std::unordered_map<pid_t, TrackedProcess> present;
  present.reserve(entries_.size());
  const bool is_first = entries_.empty();
  std::vector<pid_t> new_pids;
  for (const auto [pid, inode] : numbered_entries(proc_)) {
    const auto known = entries_.find(pid);
    if (known != entries_.end() && known->second.inode == inode) {
      present.insert(entries_.extract(known));
    } else if (const auto process = process_info(pid, proc_)) {
      // A new process used all its CPU time since the last scan. A known pid with a new inode is not counted
      // as new, since inodes also change when the kernel drops its cache.
      const bool is_old = known != entries_.end() || is_first;
      present[pid] = {inode, process->parent, 0, is_old ? process->cpu_ticks : 0};
      new_pids.push_back(pid);
    }
  }
  entries_ = std::move(present);
  for (const pid_t pid : new_pids) entries_[pid].guardian = find_guardian(pid);
}

pid_t ProcessOwnership::find_guardian(pid_t pid) const {
  // The loop is bounded, since reused pids could form a cycle of parents.
  for (std::size_t steps = 0; steps < entries_.size(); ++steps) {
    const auto found = entries_.find(pid);
    if (found == entries_.end()) break;
    if (found->second.guardian != 0) return found->second.guardian;
    pid = found->second.parent;
    if (std::ranges::find(guardians_, pid) != guardians_.end()) return pid;
  }
  return 0;
}

std::vector<pid_t> ProcessOwnership::descendants_of(pid_t guardian) const {
  std::vector<pid_t> found;
  for (const auto& [pid, entry] : entries_) {
    if (entry.guardian == guardian) found.push_back(pid);
  }
  return found;
}

bool ProcessOwnership::is_guarded(pid_t pid) const {
  const auto found = entries_.find(pid);
  return found != entries_.end() && found->second.guardian != 0;
}

std::string ProcessOwnership::describe(pid_t pid) const {
  const auto process = process_info(pid, proc_);
  return process ? fmt::format("{} (pid {})", printable(process->name), pid) : fmt::format("pid {}", pid);
}

std::string ProcessOwnership::busiest_others(Seconds now) {
  constexpr std::size_t kMaxNamed = 3;
  constexpr double kMinCores = 0.1;
  const Seconds span = now - std::exchange(last_scan_, now);
  struct ProgramUsage {
    double cores = 0;
    int processes = 0;
    pid_t pid = 0;
  };
  std::map<std::string, ProgramUsage> by_name;
  for (auto& [pid, entry] : entries_) {
    const auto process = entry.guardian == 0 ? process_info(pid, proc_) : std::nullopt;
    if (!process) continue;
    const auto ticks = process->cpu_ticks - std::exchange(entry.cpu_ticks, process->cpu_ticks);
    if (ticks <= 1) continue;
    ProgramUsage& program = by_name[printable(process->name)];
    program.cores += static_cast<double>(ticks) * seconds_per_tick() / span;
    program.pid = ++program.processes == 1 ? pid : std::min(program.pid, pid);
  }
  std::vector<std::pair<std::string, ProgramUsage>> busiest(by_name.begin(), by_name.end());
  std::erase_if(busiest, [&](const auto& each) { return !(each.second.cores >= kMinCores); });
  std::ranges::sort(busiest, std::greater(), [](const auto& each) { return each.second.cores; });
  busiest.resize(std::min(busiest.size(), kMaxNamed));
  std::vector<std::string> names;
  names.reserve(busiest.size());
  for (const auto& [name, program] : busiest) {
    names.push_back(fmt::format(
        "{} (pid {}{}) {:.1f} cores", name, program.pid,
        program.processes > 1 ? fmt::format(" and {} more", program.processes - 1) : "", program.cores));
  }
  return join(names, ", ");
}

}  // namespace sweep
