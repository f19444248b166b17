#pragma once

#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/model/resources.h"

namespace sweep {

// Reads the machine-wide sensors from /proc and /sys under `root`. The constructor finds out which of them
// exist. A sensor that is missing or unreadable gives NaN.
class MachineSensors {
 public:
  // `cpus` are those that trials may run on, in ascending order. Work on other CPUs is ignored.
  MachineSensors(fs::path root, std::vector<int> cpus);

  // Counters are totals since boot. Here kOtherCpu is the CPU time of every process, trials included.
  Resources read_counters() const;
  // Reads the gauges: the CPU's clock speed and the power state. This can be slow with some firmware.
  Resources read_gauges() const;

 private:
  void read_cpu_times(Resources& now) const;
  double throttled_seconds() const;
  double on_mains() const;
  double is_saving_power() const;

  fs::path root_;
  std::vector<int> cpus_;
  int usable_cpus_;
  std::vector<fs::path> quota_files_;
  std::vector<fs::path> thermal_files_;
  std::vector<fs::path> clock_files_;
  std::vector<fs::path> charger_files_;
};

// What the counters gained between two readings. Other sensors keep their value from `later`.
Resources counted_between(const Resources& earlier, const Resources& later);

}  // namespace sweep
