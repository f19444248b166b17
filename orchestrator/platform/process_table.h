#pragma once

// Processes as /proc shows them.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep {

struct ProcessInfo {
  pid_t pid = 0;
  std::int64_t start_ticks = 0;  // with the pid, names one process for the whole of a boot
  std::string name;
  pid_t parent = 0;
  pid_t group = 0;
  bool is_zombie = false;  // every thread has ended
  bool is_suspended = false;
  bool catches_sigterm = false;
  std::int64_t resident_bytes = 0;
  std::int64_t threads = 0;
  std::int64_t cpu_ticks = 0;
  std::int64_t children_cpu_ticks = 0;  // of those that it has waited for
  std::int64_t minor_faults = 0;        // with theirs
  std::int64_t major_faults = 0;
};

std::optional<ProcessInfo> process_info(pid_t pid, const fs::path& proc = "/proc");

// Parents come before their children. The subtrees of `spared` are left out.
std::vector<ProcessInfo> descendants_of(pid_t root, const std::vector<pid_t>& spared = {});

// Live processes that started with NAME=VALUE in their environment.
std::vector<ProcessInfo> processes_with_variable(const std::string& entry);

// Whether that very process, not one that has its pid now, still runs.
bool is_running(const ProcessInfo& process);

// Never signals a process that has taken over the pid. False when signalling it is not allowed.
bool signal_process(const ProcessInfo& process, int signal);

// Differs between boots, and between containers whose pids mean different processes.
std::string pid_namespace_id();

// Whether the process has this file open.
bool has_open(pid_t pid, const fs::path& file);

// As a child does between vfork and exec. False where the kernel will not say.
bool shares_memory_with_parent(const ProcessInfo& process);

// SIGTERM, SIGINT or SIGHUP.
bool is_stop_signal(int signal);
bool is_ignored(int signal);

// How far apart a shutdown's signals to a trial and to the orchestrator may fall.
inline constexpr Seconds kSignalSpread = 0.5;

// "SIGSEGV".
std::string signal_name(int signal);

}  // namespace sweep
