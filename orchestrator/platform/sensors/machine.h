#pragma once

#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/model/resources.h"

namespace sweep {

// The machine's sensors. It finds out once which of them there are.
class MachineSensors {
 public:
  // `cpus` are those that trials may run on; work on the others is no concern of theirs.
  MachineSensors(fs::path root, std::vector<int> cpus);

  // Sums count from boot, and kOtherCpu is the work of every process.
  Resources read_counters() const;
  // Clock and power. Some firmware takes long to answer.
  Resources read_levels() const;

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
  std::vector<fs::path> supply_files_;
};

// The span between two readings of counters.
Resources counted_between(const Resources& earlier, const Resources& later);

}  // namespace sweep
