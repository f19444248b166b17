#pragma once

#include <cstdint>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Identifies the `sweep` process that began a run, even after its pid has been reused.
struct Runner {
  std::string host;
  std::string pid_namespace;  // differs between boots and between containers
  int pid = 0;
  std::int64_t start_ticks = 0;  // its start time, as the kernel gives it
};

// What has become of a sweep's latest run.
enum class Activity {
  kIdle,       // it ended normally
  kRunning,    // it is running on this host
  kElsewhere,  // it began on another host and has not ended, so this host cannot check on it
  kDead,       // its process was killed, so trials stored as running are not running
};

// The questions that the store has for the operating system. Any thread may call it, and nothing throws.
class Host {
 public:
  virtual ~Host() = default;

  // Whether the folder is on NFS or a similar file system, where SQLite's write-ahead log is unsafe.
  virtual bool is_on_network(const fs::path& folder) const = 0;

  // For a run that has not recorded its end. The answer is never kIdle.
  virtual Activity activity_of(const Runner& runner, const fs::path& database,
                               const fs::path& sweep_folder) const = 0;

  // Whether a runner on this host is stopped by a signal, as after Ctrl-Z.
  virtual bool is_suspended(const Runner& runner) const = 0;
};

}  // namespace sweep
