#pragma once

#include <map>

#include "orchestrator/platform/sensors/gpus.h"
#include "orchestrator/platform/sensors/machine.h"
#include "orchestrator/platform/sensors/tree_meter.h"

namespace sweep {

// An attempt to measure.
struct MonitoredAttempt {
  pid_t guardian = 0;
  pid_t leader = 0;                         // the trial's first process
  std::optional<std::string> visible_gpus;  // its CUDA_VISIBLE_DEVICES
  Seconds began = 0;
};

// Where the sensors are read from. Tests point these at fakes.
struct SensorSources {
  fs::path machine_root = "/";
  fs::path processes = "/proc";
  std::string nvml = "libnvidia-ml.so.1";
};

// Reads every sensor, and accumulates what each running attempt has used since its last `take`. Any call may
// block. It is not thread-safe; Monitor calls it from one thread.
class ResourceSampler {
 public:
  explicit ResourceSampler(const SensorSources& sources);

  void begin(std::int64_t id, const MonitoredAttempt& attempt);
  void end(std::int64_t id) { attempts_.erase(id); }

  // Samples what would be missed between two readings: clocks, short-lived threads and other programs.
  void sample_all();
  // Finds the busiest other programs, for later readings to name.
  void scan_other_programs();

  // Returns what the attempt has used since the last call. If its processes have exited, kResident is
  // missing, and so is what they used after the last sample.
  Resources take(std::int64_t id);

 private:
  struct AttemptUsage {
    TreeMeter tree;
    std::optional<std::string> visible_gpus;
    std::vector<GpuState> gpus_at_start;
    Resources counters;     // the machine's counters at the last sample
    Resources accumulated;  // since the last `take`
  };

  void read_counters();
  void read_gauges();
  void accumulate(AttemptUsage& usage);

  MachineSensors machine_;
  Nvml nvml_;
  ProcessOwnership ownership_;
  std::map<std::int64_t, AttemptUsage> attempts_;
  Seconds trials_cpu_ = 0;
  Resources counters_;
  Resources gauges_;
  std::vector<GpuState> gpus_;
  Seconds gauges_read_at_ = NAN;
  std::string busiest_others_;
};

}  // namespace sweep
