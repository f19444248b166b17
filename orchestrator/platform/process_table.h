#pragma once

// Processes as /proc shows them.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep {

struct ProcessInfo {
  pid_t pid = 0;
  std::int64_t start_ticks = 0;  // with the pid, this identifies a process until the next boot
  std::string name;
  pid_t parent = 0;
  pid_t group = 0;
  bool is_zombie = false;  // every thread has ended
  bool is_suspended = false;
  bool catches_sigterm = false;
  std::int64_t resident_bytes = 0;
  std::int64_t threads = 0;
  std::int64_t cpu_ticks = 0;
  std::int64_t children_cpu_ticks = 0;  // of the children that it has waited for
  std::int64_t minor_faults = 0;        // including those children's
  std::int64_t major_faults = 0;
};

std::optional<ProcessInfo> process_info(pid_t pid, const fs::path& proc = "/proc");

// Parents come before their children. The `excluded` processes and their descendants are left out.
std::vector<ProcessInfo> descendants_of(pid_t root, const std::vector<pid_t>& excluded = {});

// Like `descendants_of`, but faster from the second call on. It does not read again the processes that are
// older than the root, which cannot descend from it.
class DescendantFinder {
 public:
  explicit DescendantFinder(pid_t root);

  std::vector<ProcessInfo> find(const std::vector<pid_t>& excluded);

 private:
  pid_t root_;
  std::int64_t root_start_ticks_;
  std::unordered_map<pid_t, std::uint64_t>
      older_processes_;  // the inode in /proc, which a reused pid changes
};

// Live processes that started with NAME=VALUE in their environment.
std::vector<ProcessInfo> processes_with_variable(const std::string& entry);

// False also if another process now has its pid.
bool is_running(const ProcessInfo& process);

// Never signals another process that now has the same pid. Returns false if permission is denied.
bool signal_process(const ProcessInfo& process, int signal);

// It changes whenever a process or thread starts, and is much cheaper to read than the list. Empty if
// unknown.
std::string last_pid_given_out(const fs::path& proc = "/proc");

// Differs between boots, and between containers whose pids mean different processes.
std::string pid_namespace_id();

// Whether the process has this file open.
bool has_open(pid_t pid, const fs::path& file);

// True for a child between vfork and exec. False if the kernel cannot tell.
bool shares_memory_with_parent(const ProcessInfo& process);

}  // namespace sweep
