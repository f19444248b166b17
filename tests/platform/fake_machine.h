#pragma once

#include <map>

#include "orchestrator/model/timeline.h"
#include "orchestrator/platform/sensors/resource_sampler.h"
#include "support/files.h"

namespace sweep::test {

// A fake laptop with a GPU: /proc and /sys trees in a temporary folder, and the fake NVML library. The real
// ResourceSampler reads them. The trial is process 11, under guardian 10.
class FakeMachine {
 public:
  // What happens during one epoch, and the state that the machine is in.
  struct FakeEpoch {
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
    std::string gpu = "400 0 210 1";  // see fake_nvml.cpp
  };

  enum class Cgroup { kV1, kV2 };

  explicit FakeMachine(Cgroup cgroup = Cgroup::kV2);
  ~FakeMachine();

  // Simulates `count` such epochs, and adds each with its reading to the timeline.
  void run(int count, const FakeEpoch& epoch);
  const Timeline& timeline() const { return timeline_; }
  const TempFolder& root() const { return root_; }

 private:
  void write(const FakeEpoch& epoch);

  Cgroup cgroup_;
  TempFolder root_;
  FakeEpoch totals_{.cpu = 0};
  std::optional<ResourceSampler> sampler_;
  Timeline timeline_{0};
};

// A process for `write_process` to put in a fake /proc.
struct FakeProcess {
  int pid = 0;
  int parent = 0;
  std::string name = "python";
  Seconds cpu = 0;
  Seconds children_cpu = 0;
  int major_faults = 0;
  int start = 500;
  Seconds run_queue = 0;
};
void write_process(const TempFolder& root, const FakeProcess& process);

}  // namespace sweep::test
