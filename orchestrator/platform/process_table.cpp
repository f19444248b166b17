#include "orchestrator/platform/process_table.h"

#include <fmt/format.h>
#include <linux/kcmp.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "orchestrator/base/file.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/platform/kernel_files.h"
#include "orchestrator/platform/newer_kernel.h"

namespace sweep {

std::optional<ProcessInfo> process_info(pid_t pid, const fs::path& proc) {
  const std::string stat = try_read_file(fmt::format("{}/{}/stat", proc.native(), pid)).value_or("");
  // The name may hold blanks and brackets of its own.
  const auto open = stat.find('(');
  const auto close = stat.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view(stat).substr(close + 2), ' ');
  // Numbered as in proc(5).
  enum : std::size_t {
    kState = 3,
    kParent = 4,
    kGroup = 5,
    kMinorFaults = 10,
    kMajorFaults = 12,
    kCpu = 14,
    kChildrenCpu = 16,
    kThreads = 20,
    kStart = 22,
    kResident = 24,
    kCaught = 34
  };
  if (fields.size() <= kCaught - kState) return std::nullopt;
  const auto number = [&](std::size_t field) { return parse_integer(fields[field - kState]).value_or(0); };
  const auto pair = [&](std::size_t field) { return number(field) + number(field + 1); };
  return ProcessInfo{
      .pid = pid,
      .start_ticks = number(kStart),
      .name = stat.substr(open + 1, close - open - 1),
      .parent = static_cast<pid_t>(number(kParent)),
      .group = static_cast<pid_t>(number(kGroup)),
      .is_zombie = (fields[0] == "Z" || fields[0] == "X") && number(kThreads) <= 1,
      .is_suspended = fields[0] == "T",
      .catches_sigterm = (number(kCaught) >> (SIGTERM - 1) & 1) != 0,
      .resident_bytes = number(kResident) * ::sysconf(_SC_PAGESIZE),
      .threads = number(kThreads),
      .cpu_ticks = pair(kCpu),
      .children_cpu_ticks = pair(kChildrenCpu),
      .minor_faults = pair(kMinorFaults),
      .major_faults = pair(kMajorFaults),
  };
}

std::vector<ProcessInfo> descendants_of(pid_t root, const std::vector<pid_t>& excluded) {
  return DescendantFinder(root).find(excluded);
}

DescendantFinder::DescendantFinder(pid_t root)
    : root_(root), root_start_ticks_(process_info(root).value_or(ProcessInfo()).start_ticks) {}

// Goes through every process, because many kernels are built without /proc/PID/task/TID/children.
std::vector<ProcessInfo> DescendantFinder::find(const std::vector<pid_t>& excluded) {
  std::map<pid_t, std::vector<ProcessInfo>> children;
  for (const auto [pid, inode] : numbered_entries("/proc")) {
    const auto older = older_processes_.find(pid);
    if (older != older_processes_.end() && older->second == inode) continue;
    auto process = std::ranges::count(excluded, pid) > 0 ? std::nullopt : process_info(pid);
    if (!process) continue;
    // The kernel gives 1 for an entry whose inode it could not make.
    if (process->start_ticks < root_start_ticks_ && inode > 1) older_processes_[pid] = inode;
    children[process->parent].push_back(std::move(*process));
  }
  std::vector<ProcessInfo> found = std::move(children[root_]);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::vector<ProcessInfo> next = std::exchange(children[found[i].pid], {});
    found.insert(found.end(), next.begin(), next.end());
  }
  return found;
}

std::vector<ProcessInfo> processes_with_variable(const std::string& entry) {
  constexpr std::size_t kMaxEnvironmentBytes = 8 << 20;
  std::vector<ProcessInfo> found;
  for (const auto [pid, inode] : numbered_entries("/proc")) {
    // Read before the environment, so that if the pid is reused in between, `signal_process` skips it.
    const auto process = process_info(pid);
    if (!process || pid == ::getpid()) continue;
    const std::string environment =
        try_read_file(fmt::format("/proc/{}/environ", pid), kMaxEnvironmentBytes).value_or("");
    const auto entries = split(environment, '\0');
    if (std::ranges::find(entries, entry) != entries.end()) found.push_back(*process);
  }
  return found;
}

bool is_running(const ProcessInfo& process) {
  const auto now = process_info(process.pid);
  return now && now->start_ticks == process.start_ticks && !now->is_zombie;
}

bool signal_process(const ProcessInfo& process, int signal) {
  // The descriptor pins the process, so nothing can take its place between the check and the signal.
  const Descriptor pinned(static_cast<int>(::syscall(SYS_pidfd_open, process.pid, 0)));
  if (!is_running(process)) return true;
  const long result = pinned ? ::syscall(SYS_pidfd_send_signal, pinned.get(), signal, nullptr, 0)
                             : ::kill(process.pid, signal);
  return result == 0 || errno != EPERM;
}

std::string last_pid_given_out(const fs::path& proc) {
  const std::string load = read_kernel_text(proc / "loadavg");
  return load.substr(load.rfind(' ') + 1);
}

std::string pid_namespace_id() {
  std::error_code ignored;
  return fmt::format("{} {}", trim(try_read_file("/proc/sys/kernel/random/boot_id").value_or("")),
                     fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

bool has_open(pid_t pid, const fs::path& file) {
  std::error_code ignored;
  for (fs::directory_iterator entry(fmt::format("/proc/{}/fd", pid), ignored), end; entry != end;
       entry.increment(ignored)) {
    if (fs::read_symlink(entry->path(), ignored) == file) return true;
  }
  return false;
}

bool shares_memory_with_parent(const ProcessInfo& process) {
  return ::syscall(SYS_kcmp, process.pid, process.parent, KCMP_VM, 0, 0) == 0;
}

}  // namespace sweep
