#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

struct SlotPlan {
  std::vector<Variables> slots;  // what tells each slot's trials their threads and GPUs
  int threads = 1;
  std::vector<std::string> warnings;
};

// Divides the machine among the jobs. Throws EnvironmentError when not even one trial fits.
SlotPlan plan_slots(const SweepSpec& spec, int usable_cpus, const std::vector<std::string>& gpus);

// The same for this machine.
SlotPlan plan_local_slots(const SweepSpec& spec);

}  // namespace sweep
