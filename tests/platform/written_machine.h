#pragma once

#include <map>

#include "orchestrator/model/timeline.h"
#include "orchestrator/platform/sensors/resource_sampler.h"
#include "support/files.h"

namespace sweep::test {

// A laptop with a GPU, as /proc and /sys trees and the stand-in NVML, read by the real instruments.
// The trial is process 11, under guardian 10.
class WrittenMachine {
 public:
  // What happens during one epoch, and the state that the machine is in.
  struct Epoch {
    Seconds seconds = 10;
    Seconds cpu = 10;
    Seconds run_queue = 0;
    Seconds other_cpu = 0;
    Seconds stolen = 0;
    Seconds throttled = 0;
    Seconds memory_stall = 0;
    int pages_swapped_in = 0;
    int major_faults = 0;
    int thermal_events = 0;
    int mhz = 4000;
    int charger = 1;
    std::string preference = "balance_performance";
    std::string gpu = "400 0 210 1";  // see stand_in_nvml.cpp
  };

  enum class Cgroup { kV1, kV2 };

  explicit WrittenMachine(Cgroup cgroup = Cgroup::kV2);
  ~WrittenMachine();

  void run(int count, const Epoch& epoch);
  const Timeline& timeline() const { return timeline_; }
  const TempFolder& root() const { return root_; }

 private:
  void write(const Epoch& epoch);

  Cgroup cgroup_;
  TempFolder root_;
  Epoch totals_{.cpu = 0};
  std::optional<ResourceSampler> instruments_;
  Timeline timeline_{0};
};

struct WrittenProcess {
  int pid = 0;
  int parent = 0;
  std::string name = "python";
  Seconds cpu = 0;
  Seconds children_cpu = 0;
  int major_faults = 0;
  int start = 500;
  Seconds run_queue = 0;
};
void write_process(const TempFolder& root, const WrittenProcess& process);

}  // namespace sweep::test
