#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/environment.h"
#include "orchestrator/model/resources.h"
#include "orchestrator/platform/sensors/nvml.h"
#include "orchestrator/platform/sensors/process_ownership.h"

namespace sweep {

// The GPUs that a trial with these extra variables would see, each as CUDA_VISIBLE_DEVICES names it.
// Without that variable, NVIDIA's management library is asked, if it is installed.
std::vector<std::string> visible_gpus(const Variables& variables);

// What identifies a trial's GPUs: the devices that it may use, and its processes.
struct GpuClient {
  std::optional<std::string> visible;  // its CUDA_VISIBLE_DEVICES
  std::vector<pid_t> pids;
};

// One trial's GPU readings, combined over the devices that its processes run on or, if there are none, over
// those that it can see. `at_start` is the state of the devices when the trial began.
Resources gpu_gauges(const std::vector<GpuState>& now, const std::vector<GpuState>& at_start,
                     const GpuClient& client, const ProcessOwnership& ownership);

}  // namespace sweep
