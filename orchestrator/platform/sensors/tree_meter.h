#pragma once

#include <unordered_map>

#include "orchestrator/model/resources.h"
#include "orchestrator/platform/sensors/process_ownership.h"

namespace sweep {

// Adds up what one attempt's processes use, over all their threads and the children that have come and gone.
class TreeMeter {
 public:
  TreeMeter(pid_t guardian, pid_t leader) : guardian_(guardian), leader_(leader) {}

  // Each returns what was used since it was last called.
  Seconds read_cpu(const ProcessOwnership& ownership);
  // Empty once the processes are gone. Expects `read_cpu` just before.
  Resources read_all(const fs::path& proc);

  std::vector<pid_t> pids() const;

 private:
  struct Member {
    ProcessInfo process;
    double read_bytes = NAN;
    double written_bytes = NAN;
  };

  struct Waits {
    double nanoseconds = 0;
    double count = 0;
  };

  void keep_figures_of(const Member& departed);
  void read_run_queue(const fs::path& proc, Resources& span);

  pid_t guardian_;
  pid_t leader_;
  std::optional<std::int64_t> leader_start_;
  std::unordered_map<pid_t, Member> members_;
  std::unordered_map<pid_t, Waits> waits_by_thread_;
  Resources departed_;
  Resources totals_;
  Seconds cpu_ = 0;
};

}  // namespace sweep
