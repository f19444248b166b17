#pragma once

#include <sys/types.h>

#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {

// Tracks which processes descend from which guardian, the process that supervises a trial. A process's parent
// is read only when it is first seen: guardians are subreapers, so even an orphan stays under the same one.
class ProcessOwnership {
 public:
  explicit ProcessOwnership(fs::path proc) : proc_(std::move(proc)) {}

  void add_guardian(pid_t guardian);
  // Lists the processes again.
  void refresh();
  // Calls `refresh` only if a process has started since the last call, so ended processes may stay listed.
  void refresh_if_changed();

  std::vector<pid_t> descendants_of(pid_t guardian) const;
  bool is_guarded(pid_t pid) const;
  std::string describe(pid_t pid) const;  // "ffmpeg (pid 812)"

  // Describes the programs outside the trials that used the most CPU since the last call. It is slow, because
  // it reads every process.
  std::string busiest_others(Seconds now);

  const fs::path& proc() const { return proc_; }

 private:
  struct TrackedProcess {
    std::uint64_t inode = 0;  // differs when the pid is reused
    pid_t parent = 0;
    pid_t guardian = 0;  // 0 for a process outside the trials
    std::int64_t cpu_ticks = 0;
  };

  pid_t find_guardian(pid_t pid) const;

  fs::path proc_;
  std::vector<pid_t> guardians_;
  std::unordered_map<pid_t, TrackedProcess> entries_;
  std::string last_pid_;
  Seconds last_scan_ = NAN;
};

}  // namespace sweep
