#pragma once

#include <unordered_map>

#include "orchestrator/model/resources.h"
#include "orchestrator/platform/sensors/process_ownership.h"

namespace sweep {

// Adds up what one attempt's processes use, over all their threads, including children that have exited.
class TreeMeter {
 public:
  TreeMeter(pid_t guardian, pid_t leader) : guardian_(guardian), leader_(leader) {}

  // Returns the CPU time used since the last call, and updates the list of processes.
  Seconds read_cpu(const ProcessOwnership& ownership);
  // Returns all that was used since the last call, or nothing once the processes have exited. Call `read_cpu`
  // just before.
  Resources read_all(const fs::path& proc);

  std::vector<pid_t> pids() const;

 private:
  struct MeteredProcess {
    ProcessInfo process;
    double read_bytes = NAN;
    double written_bytes = NAN;
  };

  struct RunQueueWaits {
    double nanoseconds = 0;
    double count = 0;
  };

  void keep_counters_of(const MeteredProcess& exited);
  void read_run_queue(const fs::path& proc, Resources& span);

  pid_t guardian_;
  pid_t leader_;
  std::optional<std::int64_t> leader_start_;
  std::unordered_map<pid_t, MeteredProcess> members_;
  std::unordered_map<pid_t, RunQueueWaits> waits_by_thread_;
  Resources exited_;
  Resources totals_;
  Seconds cpu_ = 0;
};

}  // namespace sweep
