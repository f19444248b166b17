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

// Knows which processes descend from which guardian. A process is read once, when it is first seen:
// guardians are subreapers, so none ever changes sides.
class ProcessOwnership {
 public:
  explicit ProcessOwnership(fs::path proc) : proc_(std::move(proc)) {}

  void add_guardian(pid_t guardian);
  void refresh();
  void refresh_if_changed();  // may keep processes that have ended

  std::vector<pid_t> descendants_of(pid_t guardian) const;
  bool is_guarded(pid_t pid) const;
  std::string describe(pid_t pid) const;  // "ffmpeg (pid 812)"

  // Those outside our trials that used the most CPU since the last call. This reads every process.
  std::string busiest_others(Seconds now);

  const fs::path& proc() const { return proc_; }

 private:
  struct Entry {
    std::uint64_t inode = 0;  // differs when the pid is reused
    pid_t parent = 0;
    pid_t guardian = 0;
    std::int64_t cpu_ticks = 0;
  };

  pid_t guardian_above(pid_t pid) const;

  fs::path proc_;
  std::vector<pid_t> guardians_;
  std::unordered_map<pid_t, Entry> entries_;
  std::string last_pid_;
  Seconds last_survey_ = NAN;
};

}  // namespace sweep
