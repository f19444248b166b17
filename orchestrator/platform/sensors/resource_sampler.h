#pragma once

#include <map>

#include "orchestrator/platform/sensors/gpus.h"
#include "orchestrator/platform/sensors/machine.h"
#include "orchestrator/platform/sensors/tree_meter.h"

namespace sweep {

// An attempt to measure.
struct MonitoredAttempt {
  pid_t guardian = 0;
  pid_t leader = 0;
  std::optional<std::string> visible_gpus;
  Seconds began = 0;
};

// Where the sensors are.
struct SensorSources {
  fs::path machine_root = "/";
  fs::path processes = "/proc";
  std::string nvml = "libnvidia-ml.so.1";
};

// Every sensor, and what each running attempt has used since it was last asked. Any call may block.
class ResourceSampler {
 public:
  explicit ResourceSampler(const SensorSources& sources);

  void begin(std::int64_t id, const MonitoredAttempt& subject);
  void end(std::int64_t id) { accounts_.erase(id); }

  // What changes between readings, or is gone by the next: clocks, short-lived threads, other programs.
  void sample_all();
  // Names the busiest other programs.
  void survey();

  // Without kResident when its processes are gone, and then their last moments are missing.
  Resources take(std::int64_t id);

 private:
  struct Account {
    TreeMeter tree;
    std::optional<std::string> visible_gpus;
    std::vector<GpuState> gpus_at_start;
    Resources counters;  // the machine's, at the end of `gathered`
    Resources gathered;
  };

  void read_shared();
  void read_levels();
  void gather(Account& account);

  MachineSensors machine_;
  Nvml nvml_;
  ProcessOwnership ownership_;
  std::map<std::int64_t, Account> accounts_;
  Seconds trials_cpu_ = 0;
  Resources counters_;
  Resources levels_;
  std::vector<GpuState> gpus_;
  Seconds levels_read_at_ = NAN;
  std::string busiest_;
};

}  // namespace sweep
