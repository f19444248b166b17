#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// How many trials run at once, and what each one may use.
struct SlotPlan {
  std::vector<Variables> slots;  // for each slot, the variables that set its threads and GPUs
  int threads = 1;               // for each trial; 0 if the cluster chooses
  std::vector<std::string> warnings;
  int gpus = 0;  // for each step of a Slurm allocation; 0 if it names none
};

// Divides the machine among the jobs. Throws EnvironmentError when not even one trial fits.
SlotPlan plan_slots(const SweepSpec& spec, int usable_cpus, const std::vector<std::string>& gpus);

// The same for this machine.
SlotPlan plan_local_slots(const SweepSpec& spec);

}  // namespace sweep
