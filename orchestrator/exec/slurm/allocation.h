#pragma once

#include "orchestrator/exec/local/slots.h"

namespace sweep::slurm {

// One node's part of the allocation that we are in.
struct AllocatedNode {
  int cpus = 0;
  int gpus = 0;
  std::int64_t mebibytes = 0;  // 0 when it is the whole node's, or is not counted
};

// `cpus_by_node` is in the form of SLURM_JOB_CPUS_PER_NODE, such as "72(x2),36". `details` is what
// `scontrol --details show job` prints, since no variable gives the GPUs of every node.
std::vector<AllocatedNode> read_allocation(std::string_view cpus_by_node, std::string_view details);

// Throws EnvironmentError if we are in no allocation that steps can use.
std::vector<AllocatedNode> this_allocation();

// Divides the allocation among the jobs. Throws EnvironmentError if no trial fits.
SlotPlan plan_steps(const SweepSpec& spec, const std::vector<AllocatedNode>& nodes);

// The sweep's `memory`, as Slurm counts it.
std::optional<std::int64_t> mebibytes_of(const SweepSpec& spec);

}  // namespace sweep::slurm
